import json
import pickle
import sys

import numpy as np
import pandapower as pp
import pandas as pd
import pytest

from marlwire.errors import BadInput
from marlwire_envs.voltage import Options, Voltage
from marlwire_envs.voltage.feeder import Feeder
from marlwire_envs.voltage.grid import Grid
from marlwire_envs.voltage.netfile import read_net
from marlwire_envs.voltage.profile_files import read_mapdn, read_profiles

# pv 5, then loads 0 and 2 in MW, then in Mvar; load 0 keeps the net's Q/P of 0.5.
AT_0130 = [0.00375, 0.0106875, 0.03, 0.00534375, 0.00425]


@pytest.fixture
def load(tmp_path, village_feeder):
    def load(text):
        (tmp_path / "p.csv").write_text(text, encoding="utf-8")
        return read_profiles(tmp_path / "p.csv", village_feeder)

    return load


def test_an_own_feeder_with_own_profiles(tmp_path, village, readings):
    pp.to_json(village, tmp_path / "net.json")
    readings.to_csv(tmp_path / "p.csv", index=False)
    game = Voltage(Options(net=tmp_path / "net.json", profiles=tmp_path / "p.csv"))
    assert game.spec.names == ["pv_5"]
    assert game.spec.reference["peak_pv_mw"] == pytest.approx(0.0575)
    batch, rows = game.batch(1, held_out=True), np.arange(1)
    batch.reset(rows, np.zeros(1, np.uint64))
    observation = batch.step(rows, [np.zeros((1, 1), np.float32)]).views[0].leaves[0][0]
    reading = readings.iloc[int(batch.save(rows)[0, 2]) // 20]
    village.sgen["p_mw"], first = reading.pv_5_kw / 1000, reading.load_0_kw / 1000
    village.load["p_mw"], village.load["q_mvar"] = [first, 0.03], [first / 2, 0.00425]
    pp.runpp(village, numba=False)
    assert observation[game.spec.seats[0].features["voltage"]] == pytest.approx(village.res_bus.vm_pu[14])


@pytest.mark.parametrize(
    "save",
    [
        lambda t: t.to_csv(index=False),
        lambda t: t.assign(Remarks="cloudy").to_csv(),
        lambda t: t.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"),
        lambda t: t.to_csv(index=False, sep="\t", date_format="%m/%d/%y %I:%M %p"),
        lambda t: t.to_csv(index=False, date_format="%d/%m/%Y %H:%M"),
        lambda t: t.to_csv(index=False, date_format="%Y-%m-%dT%H:%M+02:00"),
        lambda t: t[t.columns[::-1]].to_csv(index=False).replace("pv_5_kw", "PV 5 (kW)"),
        lambda t: (
            "\ufeffMeter export\nDate:,2024-06-30\n\n" + t.to_csv(index=False).replace("\n", ",\r\n,,\r\n")
        ),
    ],
)
def test_profiles_as_people_save_them(load, readings, save):
    profiles = load(save(readings))
    assert (profiles.start, profiles.steps) == (np.datetime64("2024-06-01"), 3 * 480)
    assert profiles.at(np.array([30]))[0] == pytest.approx(AT_0130)


def test_interpolation_stops_at_midnight(load, readings):
    assert load(readings.to_csv(index=False)).at(np.array([479, 480]))[:, 0] == pytest.approx([0.0575, 0])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pv_5_kw", "pv_5", "row 1, column pv_5: expected time, or an element and its unit"),
        ("load_2_kvar", "lod_2_kvar", "row 1, column lod_2_kvar: expected time"),
        ("pv_5_kw", "pv_1_kw", "row 1, column pv_1_kw: village has no sgen 1"),
        ("load_2_kvar", "load_2_kw", "row 1, column load_2_kw: it repeats column load_2_mw"),
        ("load_0_kw", "load_0_kvar", "row 1: column load_0_kw is missing"),
        (",7.5,", ",n/a,", "row 5, column pv_5_kw: 'n/a' is not a plain number"),
        (",7.5,", ",inf,", "row 5, column pv_5_kw: 'inf' is not a plain number"),
        (",7.5,", ",,", "row 5, column pv_5_kw: it is empty"),
        (",7.5,", ',"1,234",', "row 5, column pv_5_kw: the comma in '1,234' may group thousands"),
        (",7.5,", ",7,5,", "row 5: it has more cells than the header"),
        ("2024-06-01 03:00:00", "soon", "row 5, column time: cannot read 'soon'"),
        ("2024-06-01 03:00:00", "2024-06-01 02:00:00", "row 5, column time: .* 0 min after"),
        ("2024-06-01 03:00:00,7.5,10.875,0.03,4.25", "", "row 6, column time: .* 120 min .* fill the gap"),
    ],
)
def test_bad_profiles_are_refused_by_row_and_column(load, readings, old, new, message):
    with pytest.raises(BadInput, match=f"p.csv, {message}"):
        load(readings.to_csv(index=False).replace(old, new, 1))


@pytest.mark.parametrize(
    ("change", "summer_only", "message"),
    [
        (lambda t: t[:40], False, "1 of the 2 whole days"),
        (lambda t: t.assign(time=t.time + pd.Timedelta(days=180)), True, "no training day is in April"),
        (lambda t: t.rename(columns={"load_0_kw": "load_0_mw"}), False, "diverge; check the units"),
        (lambda t: t.assign(pv_5_kw=0), False, "sgen, row 5, column sn_mva: it has no positive rating"),
    ],
)
def test_profiles_that_cannot_make_a_game(load, readings, village_feeder, change, summer_only, message):
    with pytest.raises(BadInput, match=message):
        Grid(village_feeder, load(change(readings).to_csv(index=False)), summer_only).reference()


def test_a_stated_rating_is_kept_and_checked(load, readings, village):
    village.sgen["sn_mva"] = 0.06
    feeder = Feeder(village, "village")
    assert Grid(feeder, load(readings.to_csv(index=False)), False).rating_mva == [0.06]
    with pytest.raises(BadInput, match=r"0\.06 MVA is below its 57\.5 MW"):
        Grid(feeder, load(readings.to_csv(index=False).replace("pv_5_kw", "pv_5_mw")), False)


def test_mapdns_files_are_matched_by_position(tmp_path, village_feeder):
    times = pd.date_range("2012-01-01 00:03", periods=10, freq="3min")
    values = pd.DataFrame(np.arange(50.0).reshape(10, 5), times)
    for name, columns in (("pv_active", [0]), ("load_active", [1, 2]), ("load_reactive", [3, 4])):
        values[columns].to_csv(tmp_path / f"{name}.csv")
    assert (read_mapdn(tmp_path, village_feeder).at(np.arange(10)) == values.to_numpy()).all()
    for wrong, message in ((values[[3]], "1 columns follow"), (values[[3, 4]][1:], "it has 9 rows")):
        wrong.to_csv(tmp_path / "load_reactive.csv")
        with pytest.raises(BadInput, match=f"load_reactive.csv.*{message}"):
            read_mapdn(tmp_path, village_feeder)


@pytest.mark.parametrize(
    ("table", "row", "column", "value", "message"),
    [
        ("ext_grid", 0, "in_service", False, "ext_grid, row 0, column in_service: .* no slack"),
        ("line", 1, "length_km", np.nan, "line, row 1, column length_km: nan is not a number"),
        ("load", 2, "bus", 99, "load, row 2, column bus: there is no bus 99"),
        ("line", 1, "in_service", False, "load, row 2, column bus: bus 14 has no path to a slack"),
        ("bus", 14, "zone", None, "bus, row 14, column zone: it is empty"),
        ("sgen", 5, "in_service", False, "sgen: no row is in service"),
    ],
)
def test_bad_nets_are_refused_by_row_and_column(village, table, row, column, value, message):
    village[table].loc[row, column] = value
    with pytest.raises(BadInput, match=f"net.json, table {message}"):
        Feeder(village, "net.json")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.p", pickle.dumps({}), "never loaded"),
        ("net.json", pickle.dumps({}), "never loaded"),
        ("net.json", b'{"bus": \n oops}', "line 2, column 2: not JSON"),
        ("net.json", b"[]", "not a pandapower network"),
    ],
)
def test_other_files_are_not_read_as_nets(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_net(tmp_path / name)


def test_a_net_file_imports_nothing(tmp_path, village, monkeypatch):
    (tmp_path / "house_controller.py").write_text("def control(): ...")
    monkeypatch.syspath_prepend(tmp_path)
    named = {"_module": "house_controller", "_class": "function", "_object": "control"}
    saved = json.loads(pp.to_json(village))
    parts = saved["_object"]
    buses = json.loads(parts["bus"]["_object"])
    buses["data"][0][buses["columns"].index("name")] = named
    parts["bus"]["_object"], parts["extra"] = json.dumps(buses), {"nested": [named]}
    parts["inner"] = {**saved, "_object": json.dumps(named)}
    (tmp_path / "net.json").write_text(json.dumps(saved))
    assert read_net(tmp_path / "net.json").bus.vn_kv.tolist() == [20, 0.4, 0.4, 0.4]
    assert "house_controller" not in sys.modules
