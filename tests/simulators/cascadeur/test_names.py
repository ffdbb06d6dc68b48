from motion_simulators.cascadeur.events import EVENTS
from tests.cascadeur_names import ACTIONS, MANAGERS, TOOLS, WALK


def test_every_offered_name_is_real_and_of_the_same_kind(run, oracle):
    symbols, offered = oracle("csc-api.json")["symbols"], run(WALK)
    assert len(offered) > 250
    assert sorted(offered.keys() - symbols.keys()) == []
    for name, kind in offered.items():
        real = symbols[name]
        if real["kind"] == "enum_member":
            assert real.get("value") in (kind, None), name
        else:
            assert real["kind"] in (kind, "member"), name


def test_events_tools_and_actions_match_the_app(run, oracle):
    api = oracle("csc-api.json")
    managers = run(MANAGERS)
    assert managers == {name: sorted(v) for name, v in api["host_modules"]["events"].items()}
    assert len(managers) == len(EVENTS)
    assert set(api["tools"]) >= TOOLS and set(api["action_ids"]) >= ACTIONS
    for name in set(api["tools"]) - TOOLS:
        assert "not simulated" in run.error(f"tool({name!r})")
    for name in set(api["action_ids"]) - ACTIONS:
        assert "not simulated" in run.error(f"act({name!r})")


def test_a_real_tool_or_action_is_not_taken_for_an_unknown_one(run):
    assert "not simulated" in run.error("tool('AutoPosingTool')")
    assert "not simulated" in run.error("act('View.FixFoot')")
    assert run("tool('Nothing'), act('Nothing'), csc.__simulated__") == [None, None, True]


def test_objects_are_closed_and_typed(run):
    assert "not simulated" in run.error("scene.assets_manager()")
    assert "not simulated" in run.error("csc.parts")
    assert "AttributeError" in run.error("view.token = 1")
    assert "TypeError" in run.error("mv.get_object_name('Cube')")
    assert "TypeError" in run.error("dv.get_data_value(data('Cube'), 1.0)")
    assert "RuntimeError" in run.error("bv.get_behaviours('Nothing')")
    assert run("scene.modify_update('x', lambda m, _, u: u.run_update([data('Cube')], 0))") is False
    assert "TypeError" in run("sim.log()[-1]")


def test_values_ids_and_wrappers(run):
    assert run("str(at('Cube', 0).dtype), L.IkFk.FK == 1, int(L.IkFk.FK)") == ["float32", False, 1]
    assert run("bv.get_behaviour_by_name(obj('Cube'), 'Joint').is_null()")
    assert run("data('hand_MainPoint_l', 'global_rotation').is_null()")
    assert run(
        "view.domain_scene() is scene and csc.model.ObjectId(str(obj('Cube'))) == obj('Cube')"
    )
    run("mass = bv.get_behaviour_data(bv.get_behaviours('RigidBody')[0], 'mass')")
    assert run("dv.get_data(mass).mode.name, dv.get_data_value(mass)") == ["Static", 11]
    assert "static" in run.error("dv.get_data_value(mass, 0)")
    assert run("sim.rename('Cone', 'Cube'); len(mv.get_objects('Cube'))") == 2
    for action, count in (("Undo", 1), ("Redo", 2)):
        assert run(f"act('Scene.{action}'); len(mv.get_objects('Cube'))") == count


def test_switches_for_reads(run):
    w = "at('Cube', 0, 'global_rotation').to_quaternion().w()"
    assert run(w) == 1
    assert run(f"sim.set_switch('quaternion_sign', 'negative'); {w}") == -1
    assert "out of range" in run.error("at('Cube', 121)")
    assert run("sim.set_switch('read_outside', 'clamp'); all(at('Cube', 121) == at('Cube', 120))")
    assert "no layer" in run.error("sim.move_to_track('Cube', None); track('Cube')")
    assert run("sim.set_switch('no_track', 'null'); track('Cube').is_null()")


def test_the_whole_scene_can_be_captured(run):
    read = run("""
        getters = {"ObjectType": "object", "ObjectRangeType": "objects_range", "DataType": "data",
                   "BehaviourType": "reference", "BehaviourRangeType": "reference_range",
                   "SettingType": "setting", "StringType": "string"}
        kinds = set()
        for o in mv.get_objects():
            for b in bv.get_behaviours(o):
                for name in bv.get_behaviour_property_names(b):
                    kind = getters[bv.get_property_type(b, name).name]
                    getattr(bv, f"get_behaviour_{kind}")(b, name)
            for d in dv.get_all_data_id(o):
                kinds.add(type(dv.get_data_value(d, *[5] * int(dv.get_data(d).mode))))
            for s in dv.get_all_settings_id(o):
                kinds.add(type(dv.get_setting_value(s, *[5] * int(dv.get_setting(s).mode))))
        sorted(kind.__name__ for kind in kinds)
    """)
    assert read == ["Rotation", "bool", "float", "int", "ndarray"]
