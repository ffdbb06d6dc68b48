"""Playing a Cascadeur scene."""

from motion_cascadeur.arguments import Frame, TabWrite


class PlayAnimation(TabWrite):
    """Play frames once in Cascadeur. Returns at once; other writes are refused until it ends (see
    get_current_frame)."""

    title = "Play frames"
    destructive = False

    start_frame: Frame
    end_frame: Frame

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end_frame <= self.start_frame:
            raise ValueError("`end_frame` must be after `start_frame`")


class StopAnimation(TabWrite):
    """Stop play_animation's run in Cascadeur, and get its report."""

    title = "Stop playback"
    destructive = False
    idempotent = True
