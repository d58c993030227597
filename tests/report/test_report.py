import base64
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

from marlwire.errors import BadInput
from marlwire_services import tables
from marlwire_services.report import groups, page, runs
from support import command, table

T_ONE = 12.7062  # Student's 97.5% point at one degree of freedom
SWAPS = "round,seconds,seat,address,name,version,outcome,reason"
REGRET = "run,round,real_steps,partner_queries,sum_regret,interval,welfare,deviations"
PSRO = {
    "summary": {"symmetric": True, "seats": [{"seat": "a"}, {"seat": "b"}]},
    "payoffs": ["member_0,member_1,return_0,return_1", "0,0,0,2", "0,1,-1,3", "0,1,1,5", "1,1,2,2"],
    "mixtures": ["round,seat,member,name,weight"]
    + [f"{n},{seat},{m},m{m},{int(m == n)}" for seat in "ab" for n in range(3) for m in range(n + 1)],
    "responses": ["round,seat,real_steps,model_steps,score", "1,a,0,50,1", "1,a,100,90,4"],
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.downloads, self.addresses = "", [], {}, []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        self.addresses += [attributes[key] for key in ("href", "src") if key in attributes]
        if "download" in attributes:
            self.downloads[attributes["download"]] = base64.b64decode(attributes["href"].partition(",")[2])

    def handle_data(self, data):
        self.text += data

    def csv(self, name):
        return pd.read_csv(io.BytesIO(self.downloads[f"{name}.csv"]))

    def drawn_text(self, name):
        return list(ElementTree.fromstring(self.downloads[f"{name}.svg"]).itertext())


@pytest.fixture
def report(tmp_path):
    def write(**options):
        page.write([tmp_path / "runs"], tmp_path / "report.html", **options)
        return Page(tmp_path / "report.html")

    return write


def test_the_command_on_a_real_run(real_run, tmp_path):
    done = command("report", real_run, "--reach", "-12", "--figures", "figures", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    shown = Page(tmp_path / "report.html")
    assert all(address.startswith(("data:", "#")) for address in shown.addresses)
    assert {path.name for path in (tmp_path / "figures").iterdir()} == set(shown.downloads)
    assert Image.open(tmp_path / "figures/queries-against-steps.png").format == "PNG"
    assert shown.csv("scores").score[0] == pytest.approx(table(real_run, "progress").score.iloc[-1])
    talk, last = shown.csv("group1-talk"), table(real_run, "progress").iloc[-1]
    assert talk.training.sum() * 1e6 == pytest.approx(last.network_bytes)
    assert talk.set_index(["caller", "callee"]).probe["agent_0", "agent_1"] > 0
    assert shown.csv("group1-latency").calls.sum() == table(real_run, "ledger").calls.sum()


def test_means_intervals_and_bounds_by_hand(made, report):
    made("a0", [-20, -10, -10, -10])
    made("a1", [-10, -20, -10, -9, -8], cost=2, settings={"seed": 1})
    made("b", [-20, -10, -10], settings={"method": "mappo"})
    made("random", [-30], cost=0, settings={"method": "scripted", "scripts.all": "random"})
    shown = report(reach=-10)
    scores, reach = shown.csv("scores"), shown.csv("cost-to-reach")
    assert scores.method.tolist() == ["dapm", "mappo", "random play"]
    assert (scores.score[0], scores.score_interval[0]) == (-9, pytest.approx(T_ONE, abs=1e-3))
    assert reach.partner_queries.tolist() == [(200 + 600) / 2, 300]
    assert reach.partner_queries_is_bound.tolist() == [False, True]
    assert "> 300" in shown.text and "0 of 1" in shown.text
    points = shown.csv("queries-against-steps")[["x", "y", "style"]]
    assert points.to_numpy().tolist() == [[4000, 400, "point"], [3000, 300, "bound"]]
    curves = shown.csv("score-against-cost").query("x_axis == 'real steps'")
    mean = curves.query("series == 'dapm' and style == 'line'")
    assert (mean.x.tolist(), mean.y.tolist()) == ([1500, 3000, 4500, 6000], [-15, -15, -10, -9.5])
    assert mean.y_interval.tolist() == pytest.approx([5 * T_ONE, 5 * T_ONE, 0, T_ONE / 2], abs=1e-3)
    assert curves.query("style == 'dotted'").y.tolist() == [-9, -8]
    assert curves.query("series == 'random play'").y.tolist() == [-30]


def test_labels_and_flags(made, tmp_path):
    made("a")
    made("b", settings={"evaluation.greedy": False, "link.delay_ms": 0})
    made("c", settings={"link.delay_ms": 25})
    made("d", settings={"env_args.local_ratio": 0.25})
    made("e", settings={"env_args.local_ratio": 0.25})
    made("f.unfinished-1", settings={"env": "rps"})
    games = groups.arrange(runs.find([tmp_path / "runs", tmp_path / "runs/a"]))
    assert {game.name: [group.label for group in game.groups] for game in games} == {
        "spread3": ["dapm", "dapm (evaluation.greedy=false)", "dapm (link.delay_ms=25)"],
        "spread3 (local_ratio=0.25)": ["dapm"],
    }
    causes = [
        "differ in env_args.local_ratio",
        "greedy is true or false",
        "emulated",
        "a seed more than once",
    ]
    assert all(cause in flag for cause, flag in zip(causes, groups.flags(games), strict=True))


def test_unfinished_runs_are_shown_and_kept_out_of_means(made, report):
    made("done")
    made("failed", [-50], settings={"seed": 1}, summary={"status": "failed", "error": "agent_1 died"})
    young = made("young", [], settings={"method": "mappo"}, summary={"status": "running"})
    (young / "ledger.csv").unlink()
    shown = report(reach=-9)
    assert shown.csv("runs").status.tolist() == ["finished", "failed", "running, no evaluation"]
    assert shown.csv("scores").finished.tolist() == ["1 of 2", "0 of 1"]
    assert shown.csv("scores").score[0] == -7 and "agent_1 died" in shown.text
    assert set(shown.csv("score-against-cost").query("style == 'dotted'").y) == {-50}


def test_links_swaps_and_the_episode(made, report):
    traffic = ["second,site,sent_bytes,received_bytes", "0,hub,1000000,250", "2,hub,500000,500"]
    swaps = [SWAPS, "1,1,agent_1,h:1,bad,1,refused,no Act", "2,2.5,agent_1,h:2,new,007,swapped,"]
    run = made("a", traffic=traffic, swaps=swaps, settings={"link.mbit_s": 20})
    Image.new("P", (4, 4)).save(run / "episode.gif")
    shown = report()
    assert shown.csv("links").iloc[0].tolist() == ["dapm", "hub", 1.5, 0.00075, 8000, 4, "mbit_s=20"]
    assert shown.csv("group1-traffic").query("y_axis == 'Mbit/s sent'").y.dropna().tolist() == [8, 0, 4]
    assert shown.csv("score-against-cost").query("style == 'swap'").x.tolist() == [200, 2000, 10000, 2]
    assert set(shown.csv("group1-partner-models").query("style == 'swap'").x) == {2}
    assert "no Act" in shown.text and "007" in shown.text
    assert shown.downloads["group1-episode.gif"] == (run / "episode.gif").read_bytes()


def test_psro_by_hand(made, report, tmp_path):
    """The mixtures are an epoch ahead of the payoffs, as they can be in a live run."""
    run = made("a", **PSRO)
    (tmp_path / "regret.csv").write_text(
        f"{REGRET}\n{run},0,0,0,7,1,2,the pool\n{run},1,90,180,3,0.5,4,the pool"
    )
    shown = report(regret=tmp_path / "regret.csv")
    assert shown.csv("group1-payoffs-0").to_numpy().tolist() == [[0, 1, 0], [1, 4, 2]]
    assert shown.csv("group1-mixtures").share.tolist() == [1, 0, 0, 1]
    own = shown.csv("group1-own-regret").query("x_axis == 'epoch'")
    assert own.y.tolist() == [2 * (4 - 1), 0] and "final population (2 x 2" in own.series[0]
    combined = shown.csv("regret").query("y_axis == 'SumRegret' and x_axis == 'real steps'")
    assert combined[["x", "y", "y_interval"]].to_numpy().tolist() == [[0, 7, 1], [90, 3, 0.5]]
    assert "Deviations: the pool" in shown.text
    assert shown.csv("group1-responses").x.tolist() == [0, 100, 50, 90]


def test_later_groups_keep_their_tables_and_say_where_their_charts_are(made, report, monkeypatch):
    monkeypatch.setattr(page, "DRAWN_RUNS", 1)
    made("a")
    made("b", settings={"method": "dapm-paper"})
    shown = report()
    assert {"group1-partner-models.svg", "group2-talk.csv"} <= set(shown.downloads)
    assert "group2-partner-models.svg" not in shown.downloads and "For this run's charts" in shown.text


def test_three_unlike_populations(made, report):
    payoffs = ["member_0,member_1,member_2,return_0,return_1,return_2", "0,0,0,1,2,3", "0,1,0,4,7,6"]
    mixtures = ["round,seat,member,name,weight", "1,agent_1,1,m,1"]
    mixtures += [f"{n},agent_{seat},0,m,{int((n, seat) != (1, 1))}" for n in (0, 1) for seat in range(3)]
    made("a", payoffs=payoffs, mixtures=mixtures)
    shown = report()
    assert shown.csv("group1-payoffs").to_numpy().tolist() == [[0, 0, 0, 1, 2, 3], [0, 1, 0, 4, 7, 6]]
    assert shown.csv("group1-own-regret").query("x_axis == 'epoch'").y.tolist() == [5, 0]


@pytest.mark.filterwarnings("error")
def test_names_stay_text(made, report):
    name = '=<i>$\\frac$ & "名"'
    run = made(name, settings={"method": name})
    swap = dict(zip(SWAPS.split(","), [1, 1, "agent_1", "h:1", name, "1", "swapped", ""], strict=True))
    tables.write(run / "swaps.csv", [swap])
    shown = report()
    assert "i" not in shown.tags and name in shown.text
    assert {name, f"agent_1 swapped to {name}"} <= set(shown.drawn_text("score-against-cost"))
    assert shown.csv("runs").run[0] == shown.csv("group1-swaps")["name"][0] == f"'{name}"


def test_a_table_saved_by_a_spreadsheet_reads_the_same(tmp_path):
    (tmp_path / "saved.csv").write_bytes('\ufeffrun, round\r\n"NA",1\r\n007, 2\r\n,\r\n\r\n'.encode())
    read = runs.read_table(tmp_path / "saved.csv", "run round")
    assert read.to_dict("list") == {"run": ["NA", "007"], "round": [1, 2]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "needs one column 'run'"),
        (REGRET.replace(",", ";"), "commas"),
        (f"{REGRET}\nx,1", "row 2"),
        (f"{REGRET}\nx,1,2,3,high,0,0,pool", "sum_regret must be numbers"),
        (f"{REGRET}\nx,1,2,3,,0,0,pool", "without its costs or regret"),
        (f"{REGRET}\nx,1,2,3,4,0,0,pool", "none of these runs"),
    ],
)
def test_a_bad_regret_file_is_named(content, cause, made, report, tmp_path):
    made("a")
    (tmp_path / "regret.csv").write_text(content)
    with pytest.raises(BadInput, match=f"regret.csv.*{cause}"):
        report(regret=tmp_path / "regret.csv")


def test_bad_arguments_are_named(real_run, tmp_path):
    with pytest.raises(BadInput, match="not a run directory"):
        page.write([real_run, tmp_path], tmp_path / "report.html")
    with pytest.raises(BadInput, match="--out"):
        page.write([real_run], tmp_path / "progress.csv")
    with pytest.raises(BadInput, match="--reach"):
        page.write([real_run], tmp_path / "report.html", reach=float("nan"))
    assert not list(tmp_path.iterdir())
