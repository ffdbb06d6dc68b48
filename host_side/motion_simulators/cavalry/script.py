"""One script's JavaScript scope, and the gate that its native calls pass through."""

import json
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import quickjs

from .app import App, Dialog, Window
from .errors import NativeError, NotSimulated
from .facts import ARGUMENT_COUNTS
from .model import side_effects
from .registry import CLASSES, GATES, NATIVES, Native
from .trust import may_start
from .versions import calls_in

JS = Path(__file__).with_name("js")
_BINDINGS = (JS / "bindings.js").read_text(encoding="utf-8")
_DISPUTED = {
    "api.getControlCentreAttributes",
    "api.getSelectionBoundingBox",
    "api.updateAppTitleBar",
}
_SWITCHED = {*_DISPUTED, "api.removeArrayIndex"}  # a switch sets their argument counts
_encode = msgspec.json.Encoder().encode


class Script:
    def __init__(self, app: App, path: str = "", artist: bool = False) -> None:
        self.app = app
        self.path = path
        self.artist = artist  # stands for a person at the app, so its calls are not counted
        self.window = Window(Path(path).stem)
        self.objects: dict[int, Any] = {}
        self.on_end: list[Callable[[], object]] = []
        self.ended = False
        self.exec_id: str | None = None  # of the code that `exec` is running in this scope
        # Methods that its objects were found to lack. That holds only until its code runs again.
        self._lacking: set[tuple[int, str]] = set()
        self._context = quickjs.Context()
        self._context.add_callable("call", self._call)
        self._context.add_callable("takeLeftOut", lambda: json.dumps(app.take_left_out()))
        names = calls_in(app.switches.version)
        location = Path(path).parent.as_posix() if path and app.switches.script_location else None
        entry = self._context.eval(_BINDINGS)(json.dumps([names, location]))
        self._fire, self._evaluate = entry("fire"), entry("evaluate")

    def run(self, source: str) -> str | None:
        """Run source at the top level; give the error's text if it throws."""
        try:
            # The engine takes no NUL, and cannot hand every last value over to Python.
            self.app.turn(self._context.eval, source.replace("\0", "\\x00") + "\n;void 0")
        except quickjs.JSException as error:
            text = str(error).removesuffix("undefined").strip()
            self.app.log(text)
            self.app.emit("onJSError", text)
            return text
        finally:
            self._settle_promises()
        return None

    def evaluate(self, source: str) -> dict[str, Any]:
        answer: dict[str, Any] = json.loads(self.app.turn(self._evaluate, json.dumps(source)))
        self._settle_promises()
        return answer

    def fire(self, handle: int, method: str, *args: str) -> None:
        """Call a method of an object that the script handed over. Handle 0 is `ui`."""
        if self.ended or (handle, method) in self._lacking:
            return
        error = self.app.turn(self._fire, handle, method, *args)
        if error is None and self.app.in_turn:
            self._lacking.add((handle, method))
            return
        self._settle_promises()
        if error:
            self.app.log(error)
            self.app.dialogs.append(Dialog("error", error, blocking=False, open=False))
            if method != "onJSError":
                self.app.emit("onJSError", error)

    def _settle_promises(self) -> None:
        """Follows every run of the script's code."""
        while not self.app.in_turn and self._context.execute_pending_job():
            pass
        self._lacking.clear()

    def end(self) -> None:
        self.ended = True
        for release in self.on_end:
            release()
        self.app.listeners = [entry for entry in self.app.listeners if entry[0] is not self]
        if self in self.app.scripts:
            self.app.scripts.remove(self)

    def close(self) -> None:
        self.fire(0, "onClose")
        self.end()

    def _call(self, name: str, count: int, arguments: str, handle: int) -> str | bool | None:
        """Answer with None for undefined, a bool, JSON, `'` and a text, or `!` and one to throw."""
        self._lacking.clear()
        if not self.artist:
            self.app.calls[name] += 1
        try:
            if count not in (self._counts(name) if name in _SWITCHED else ARGUMENT_COUNTS[name]):
                raise NativeError("Argument count does not match function definition")
            native = NATIVES.get(name)
            if native is None:
                raise NotSimulated(name.removesuffix(".new"))
            try:
                args = native.decoder(count)(arguments)
            except msgspec.DecodeError:
                args = _decode_mended(native.decoder(count), arguments)
            plain = not native.edits and name not in GATES
            result = (self._dispatch if plain else self._invoke)(name, native, args, handle)
            if native.returns is None:
                return None
            if type(result) is bool:
                return result
            if type(result) is str and result.isascii() and "\0" not in result:
                return "'" + result
            return _encode(result).decode()
        except NativeError as error:
            return f"!{error}"
        except Exception:  # noqa: BLE001 - the engine would drop the cause of a simulator bug
            return f"!Simulator bug in {name}: {traceback.format_exc()}"

    def _counts(self, name: str) -> range | tuple[int]:
        switches = self.app.switches
        if name == "api.removeArrayIndex":
            return (switches.remove_array_index_arguments,)
        if switches.disputed_arguments != "either":
            return (int(switches.disputed_arguments == "one"),)
        return ARGUMENT_COUNTS[name]

    def _invoke(self, name: str, native: Native, args: tuple[Any, ...], handle: int) -> object:
        app = self.app
        if name in GATES and not all(lets_pass(self) for lets_pass in GATES[name]):
            return native.nothing()
        if native.edits:
            if not self.artist:
                app.edit_calls += 1
                if app.fault and app.fault.strikes(name.removeprefix("api.")):
                    if app.fault.mode == "throw":
                        raise NativeError(f"Injected failure in {name}")
                    return native.nothing()
            app.scene.unsaved = True
        result = self._dispatch(name, native, args, handle)
        if native.edits and app.switches.side_effects and not self.artist:
            app.side_effects += side_effects.strike(app.scene, app.dice, (*args, result))
        return result

    def _dispatch(self, name: str, native: Native, args: tuple[Any, ...], handle: int) -> object:
        app = self.app
        match native.receiver:
            case "":
                return native.function(*args)
            case "scene":
                return native.function(app.scene, *args)
            case "app":
                return native.function(app, *args)
            case "script":
                return native.function(self, *args)
        if name.endswith(".new"):
            self.objects[handle] = CLASSES[name.removesuffix(".new")](self)
        if handle not in self.objects:
            raise NativeError("Illegal invocation")
        return native.function(self.objects[handle], *args)


def _decode_mended(decode: Callable[[str], tuple[Any, ...]], arguments: str) -> tuple[Any, ...]:
    """V8 hands a lone surrogate to native code as U+FFFD."""
    text = json.dumps(json.loads(arguments), ensure_ascii=False)
    try:
        return decode(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except msgspec.ValidationError as error:
        raise NativeError(f"Argument type does not match function definition: {error}") from error


def open_script(app: App, path: str, stays: bool = True) -> str | None:
    """Start a UI script in a scope of its own; give the reason if it fails."""
    try:
        source = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        app.log(str(error))
        return str(error)
    if not app.switches.second_copy:
        for earlier in [script for script in app.scripts if script.path == path]:
            earlier.close()
    script = Script(app, path)
    app.scripts.append(script)
    failure = script.run(source)
    if failure is not None or not stays:
        script.end()
    return failure


def open_if_trusted(app: App, path: str, stays: bool = True) -> bool:
    """A UI script is asked about before its first line."""
    return may_start(app, path, asks=True) and open_script(app, path, stays) is None
