class NativeError(Exception):
    """Reaches the script as a thrown string, with no stack."""


class NotSimulated(NativeError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} is not simulated")
