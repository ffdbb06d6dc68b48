"""Owner-only access on Windows, where permission bits do nothing."""

from pathlib import Path

import pywintypes
import win32api
import win32security


def restrict_to_owner(folder: Path) -> None:
    """Replace the folder's ACL with one entry, for this user, which everything below inherits."""
    try:
        token = win32security.OpenProcessToken(
            win32api.GetCurrentProcess(), win32security.TOKEN_QUERY
        )
        user, _ = win32security.GetTokenInformation(token, win32security.TokenUser)
        owner_only = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P(A;OICI;FA;;;{win32security.ConvertSidToStringSid(user)})",
            win32security.SDDL_REVISION_1,
        )
        win32security.SetNamedSecurityInfo(
            str(folder),
            win32security.SE_FILE_OBJECT,
            win32security.DACL_SECURITY_INFORMATION
            | win32security.PROTECTED_DACL_SECURITY_INFORMATION,
            None,
            None,
            owner_only.GetSecurityDescriptorDacl(),
            None,
        )
    except pywintypes.error as error:
        raise OSError(f"its access list cannot be set ({error.strerror})") from error
