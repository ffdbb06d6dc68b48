"""A scene with one of everything that an artist can author."""

RICH = """
api.newScene();
var comp = api.getActiveComp(), group = api.create('group', 'Group');
var box = api.primitive('rectangle', 'Box'), hole = api.primitive('ellipse', 'Hole');
var text = api.create('textShape', 'Text'), wave = api.create('oscillator', 'Wave');
var shader = api.create('gradientShader'), script = api.create('javaScript');
api.parent(box, group); api.setStroke(box, true); api.setInFrame(box, 3); api.setOutFrame(box, 40);
api.set(box, {locked: true, 'stroke.width': 9, 'material.materialColor': '#ff880080'});
api.set(text, {text: {text: 'é"', overrides: [{start: 0, end: 1, fontSize: 9}]}});
api.setUserData(box, 'mark', {a: [1]});
for (const kind of ['blurFilter', 'invert']) api.connect(api.create(kind), 'id', box, 'filters');
api.connect(hole, 'id', box, 'masks'); api.set(box, {'masks.0.mode': 1});
api.connect(shader, 'id', box, 'material.colorShaders');
api.connect(wave, 'out', box, 'rotation'); api.setAttributeExpression(box, 'rotation', '*2');
api.connect(hole, 'generator.radius.x', hole, 'generator.radius.y');
api.addDynamic(script, 'array', 'color'); api.set(script, {'array.1': '#010203'});
for (const frame of [0, 10]) api.keyframe(box, frame, {'position.x': frame, 'material.alpha': 50});
api.magicEasing(box, 'position.x', 0, 'Custom', 'x^2');
api.modifyKeyframeTangent(box, {'position.x': {frame: 10, angle: 20, weight: 3}});
api.set(api.getInConnection(box, 'position.x').split('.')[0], {postInfinity: 1});
var path = api.makeEditable(api.primitive('star', 'Star'), false);
api.keyframe(path, 2, {inputPath: api.get(path, 'inputPath')});
api.set(api.createTimeMarker(7), {label: 'Hit'}); api.createTimeMarker(9);
api.addRenderQueueItem(comp); api.create('planarCamera'); api.create('distortionFilter');
api.select([text]); api.preCompose('Inner'); api.setFrame(5); api.select([]);
"""
