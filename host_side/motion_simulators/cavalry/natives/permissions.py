"""What stands between a script and a call: the artist's trust, and a Starter licence."""

from ..app import App
from ..errors import NativeError
from ..registry import gate, native
from ..script import Script
from ..trust import is_trusted

# Those that published scripts and the vendor's examples call Pro. The full list is unpublished.
PRO_TYPES = {
    "extrude",
    "forgeDynamicsShape",
    "glowFilter",
    "javaScript",
    "javaScriptDeformer",
    "javaScriptShape",
    "particleEmitter",
    "particleShape",
    "planarCamera",
}
_WRITES = ("api.writeToFile", "api.makeFolder", "api.deleteFilePath", "api.copyFilePath")
_OUTPUTS = (
    *("api.saveScene", "api.saveSceneAs", "api.renderPNGFrame", "api.renderSVGFrame"),
    *("api.render", "api.renderAll", "api.backgroundRender"),
)


@gate(*_WRITES, *_OUTPUTS, "api.exportSceneAs", "api.WebServer.listen")
def _needs_trust(script: Script) -> bool:
    if script.exec_id is not None and not is_trusted(script.app, script.exec_id):
        raise NativeError(f"The script {script.exec_id} is not trusted")
    return True


@native
def is_restricted_licence(app: App) -> bool:
    return app.switches.licence == "starter"


@native
def is_pro_layer_type(kind: str) -> bool:
    return kind in PRO_TYPES


@gate(*_OUTPUTS)
def _needs_licence(script: Script) -> bool:
    app = script.app
    if is_restricted_licence(app) and any(n.type in PRO_TYPES for n in app.scene.nodes.values()):
        app.log("Restricted Mode: the scene has Pro layers, so it cannot be saved or rendered")
        return False
    return True


@gate("api.exportSceneAs")
def _export_needs_licence(script: Script) -> bool:
    return not script.app.switches.restricted_export_fails or _needs_licence(script)
