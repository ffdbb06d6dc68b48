"""Owner-only access on Windows, where permission bits do nothing."""

from pathlib import Path
from typing import Any

import pywintypes
import win32api
import win32security

_SYSTEM = "S-1-5-18"
_ADMINISTRATORS = "S-1-5-32-544"


def restrict_to_owner(folder: Path) -> bool:
    """Let in only this user and the system, here and below. False if the folder is another's."""
    try:
        user = _current_user()
        current = win32security.GetNamedSecurityInfo(
            str(folder),
            win32security.SE_FILE_OBJECT,
            win32security.OWNER_SECURITY_INFORMATION | win32security.DACL_SECURITY_INFORMATION,
        )
        # An owner can always rewrite the list. What an elevated process makes is the
        # administrators', and on a volume without access lists everything is everyone's.
        owner = current.GetSecurityDescriptorOwner()
        if owner is None or _text(owner) not in (user, _ADMINISTRATORS, _SYSTEM):
            return False
        wanted = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P(A;OICI;FA;;;{_SYSTEM})(A;OICI;FA;;;{user})", win32security.SDDL_REVISION_1
        )
        # Setting a list rewrites that of every file below, which is too slow to repeat.
        if _access(current) != _access(wanted):
            win32security.SetNamedSecurityInfo(
                str(folder),
                win32security.SE_FILE_OBJECT,
                win32security.DACL_SECURITY_INFORMATION
                | win32security.PROTECTED_DACL_SECURITY_INFORMATION,
                None,
                None,
                wanted.GetSecurityDescriptorDacl(),
                None,
            )
    except pywintypes.error as error:
        raise OSError(f"its access list cannot be set ({error.strerror})") from error
    return True


def _current_user() -> str:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return _text(win32security.GetTokenInformation(token, win32security.TokenUser)[0])


def _text(sid: Any) -> str:
    return str(win32security.ConvertSidToStringSid(sid))


def _access(descriptor: Any) -> tuple[bool, list[Any]]:
    """Whether the list ignores the parent folder's, and its entries."""
    control, _ = descriptor.GetSecurityDescriptorControl()
    acl = descriptor.GetSecurityDescriptorDacl()
    entries = [] if acl is None else [acl.GetAce(index) for index in range(acl.GetAceCount())]
    return bool(control & win32security.SE_DACL_PROTECTED), entries
