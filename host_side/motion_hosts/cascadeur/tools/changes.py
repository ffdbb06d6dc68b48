"""What others have changed."""

from collections.abc import Generator

from ..context import TabContext
from ..registry import handler
from ..replies import Result, page_marks, take_fitting
from ..watching.survey import start_watching, survey
from ..watching.wording import Wording


@handler
def get_changes(context: TabContext, offset: int = 0) -> Generator[None, None, Result]:
    viewer = context.viewer
    result: Result = {"scene_name": context.tab.name}
    if viewer.news is None:
        yield from start_watching(context)
        result["note"] = "Watching starts now. Call again for what others change from here on."
    elif offset == 0:
        if unreadable := (yield from survey(context)):
            listed = take_fitting(unreadable.items(), context.result_limit // 10)
            result["unreadable_tracks"] = dict(listed)
        if viewer.may_lack_news:
            viewer.may_lack_news = False
            result["note"] = (
                "The artist worked while this long clip was being copied, so a change made "
                "in those seconds may be missing. Read what you mean to edit."
            )
        viewer.listing = Wording(context.tab).entries(context.tab.watch.news_for(viewer))
        viewer.listed_to = context.tab.watch.serial
    rest = viewer.listing[offset:]
    page = take_fitting((told for told, _ in rest), context.room_in(result))
    viewer.tell(context.attempt, [c for _, own in rest[: len(page)] for c in own])
    return {**result, "changes": page, **page_marks(offset, len(page), len(viewer.listing))}
