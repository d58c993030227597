"""The chart as Helm renders it, with no cluster."""

import base64
import json
import subprocess

import kubernetes_validate
import pytest
import yaml
from cryptography import x509

from charts import CHART, output
from marlwire_services.cluster import values
from marlwire_services.cluster.files import Luggage
from marlwire_services.experiment import loading, presets
from marlwire_services.launcher import plan
from marlwire_services.orchestrator.roster import Roster
from support import ROOT

KUBERNETES = "1.34"
GUEST = "seats.agent_1.image=theirs:1"


def values_of(method, **settings):
    return values.build(loading.load(method, settings), Roster(), {}, Luggage({}))


def render(*settings, given=None, release="a"):
    arguments = [
        "helm",
        "template",
        release,
        CHART,
        "-n",
        "lab",
        "-f",
        "-",
        *(f"--set={s}" for s in settings),
    ]
    text = output(*arguments, input=values.text(given or {}).encode())
    return [item for item in yaml.load_all(text, yaml.CSafeLoader) if item]


def of_kind(objects, kind):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] == kind}


def pods(objects):
    owners = of_kind(objects, "Deployment") | of_kind(objects, "Job")
    return {name: owner["spec"]["template"] for name, owner in owners.items()}


def containers(objects):
    return [(pod["spec"], one) for pod in pods(objects).values() for one in pod["spec"]["containers"]]


def config(objects, name):
    return of_kind(objects, "ConfigMap")["a-config"]["data"][name]


def listening(objects):
    """The address of each service, from the arguments of the container that serves it."""
    return {
        service.name: f"{pod['hostname']}.{pod['subdomain']}.lab.svc:{service.port}"
        for pod, container in containers(objects)
        for argument in container.get("args", [])
        if argument.startswith("--plan=")
        for service in plan.load(argument.removeprefix("--plan="))
    }


@pytest.fixture(scope="module")
def validate():
    """Checks objects against the API's schema, each distinct one once."""
    seen = set()

    def check(objects):
        for item in objects:
            if (text := json.dumps(item)) not in seen:
                kubernetes_validate.validate(item, KUBERNETES, strict=True)
                seen.add(text)

    return check


@pytest.fixture(scope="module")
def full():
    """With every optional part."""
    given = values_of(ROOT / "examples/own_method.yaml")
    extras = ["seats.agent_1.pullSecrets={their-key}", "seats.agent_1.args={--fast}", "claims={data}"]
    return render(GUEST, *extras, "podMonitor.enabled=true", "image.pullSecrets={our-key}", given=given)


@pytest.mark.parametrize("method", presets.names())
def test_every_preset_lints_and_validates(method, validate):
    given = values_of(method, env="harvest-timer" if "psro" in method else "spread2")
    output("helm", "lint", "--strict", CHART, "-f", "-", input=values.text(given).encode())
    objects = render(given=given)
    validate(objects)
    assert json.loads(config(objects, "book.yaml")) == listening(objects)
    assert len(listening(objects)) == len(given["hub"]) + sum(len(s["services"]) for s in given["sites"])
    assert config(objects, "experiment.yaml") == given["experiment"]


def test_the_optional_parts_validate(full, validate):
    validate(item for item in full if item["kind"] != "PodMonitor")
    scraped = {e["port"] for e in of_kind(full, "PodMonitor")["a"]["spec"]["podMetricsEndpoints"]}
    assert scraped == {p["name"] for _, c in containers(full) for p in c.get("ports", []) if "name" in p}
    (guest,) = (pod for pod, container in containers(full) if container["name"] == "sidecar")
    assert guest["imagePullSecrets"] == [{"name": "our-key"}, {"name": "their-key"}]
    assert guest["containers"][0]["args"] == ["--fast"]
    assert guest["containers"][0]["volumeMounts"] == [{"name": "tmp", "mountPath": "/tmp"}]


def test_the_defaults_are_the_quick_start():
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    quick = loading.read(ROOT / "examples/quick-start.yaml")
    made = values_of("dapm", **quick["settings"], **quick["methods"]["dapm"])
    experiment = loading.resolve(yaml.safe_load(defaults["experiment"]), ROOT, {})
    assert experiment.model_dump(mode="json") == yaml.safe_load(made.pop("experiment"))
    assert made.items() <= defaults.items()


def test_packing_keeps_every_address():
    loose, packed = render(), render("pack=true")
    assert listening(packed) == listening(loose)
    assert [len(pods(o)["a-site-0"]["spec"]["containers"]) for o in (loose, packed)] == [5, 1]


def test_a_scripted_first_member_is_served_beside_each_seat_and_claims_no_other():
    objects = render(given=values_of("psro", env="rps", psro={"initial": "idle"}))
    plans = [
        arg for _, one in containers(objects) for arg in one.get("args", []) if arg.startswith("--plan=")
    ]
    seats = {s.name: s.seat for text in plans for s in plan.load(text[7:]) if s.role == "agent"}
    assert seats == {
        f"player_{i}{end}": "" if end else f"player_{i}" for i in "01" for end in ("", ".initial")
    }


def test_every_container_is_confined(full):
    for pod, container in containers(full):
        assert pod["enableServiceLinks"] is pod["automountServiceAccountToken"] is False
        assert pod["securityContext"]["runAsNonRoot"] and container["resources"]["requests"]
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        }
    holders = {c["name"] for _, c in containers(full) for m in c["volumeMounts"] if m["name"] == "caller-tls"}
    assert holders == {"orchestrator", "runner"}


def test_each_end_trusts_only_the_other(full):
    def read(end, name):
        data = of_kind(full, "Secret")[f"a-{end}-tls"]["data"]
        return x509.load_pem_x509_certificate(base64.b64decode(data[name]))

    for end, other in (("server", "caller"), ("caller", "server")):
        read(end, "tls.crt").verify_directly_issued_by(read(other, "ca.crt"))
        with pytest.raises(ValueError):
            read(end, "tls.crt").verify_directly_issued_by(read(end, "ca.crt"))


def test_own_secrets_and_claim():
    objects = render("tls.serverSecret=s", "tls.callerSecret=c", "storage.existingClaim=mine")
    volumes = [volume for pod in pods(objects).values() for volume in pod["spec"]["volumes"]]
    assert not of_kind(objects, "Secret") and not of_kind(objects, "PersistentVolumeClaim")
    assert {v["secret"]["secretName"] for v in volumes if "secret" in v} == {"s", "c"}
    assert {v["persistentVolumeClaim"]["claimName"] for v in volumes if v["name"] == "runs"} == {"mine"}


def test_a_swap_adds_a_pod_and_changes_no_other():
    before, after = render(), render(GUEST, "seats.agent_0.address=plaintext://far:7000")
    (new,) = pods(after).keys() - pods(before).keys()
    assert pods(before).items() <= pods(after).items()
    assert json.loads(config(after, "seats.yaml")) == {
        "agent_0": "plaintext://far:7000 1",
        "agent_1": f"{new.removeprefix('a-')}.a.lab.svc:17000 1",
    }


def test_two_releases_share_no_name_and_select_only_their_own():
    first, second = ([*render(GUEST, "podMonitor.enabled=true", release=name)] for name in ("a", "a-site"))
    assert not {(o["kind"], o["metadata"]["name"]) for o in first} & {
        (o["kind"], o["metadata"]["name"]) for o in second
    }
    for spec in (item["spec"] for item in first if "spec" in item):
        if selector := spec.get("selector", spec.get("podSelector")):
            assert selector.get("matchLabels", selector)["app.kubernetes.io/instance"] == "a"


@pytest.mark.parametrize("seat", ["y", "1e3", "0o7", 'Ünï "$(HOME)" {{ .x }}: #'])
def test_a_seat_name_stays_text(seat):
    objects = render(given={"sites": [{"seat": seat, "services": [{"name": seat, "role": "agent"}]}]})
    assert seat in loading.parse(config(objects, "book.yaml"), "book")
    assert seat.replace("$", "$$") in listening(objects)


@pytest.mark.parametrize(
    ("release", "setting", "cause"),
    [
        ("a", "pakc=true", "pakc"),
        ("a", "run=../up", "run"),
        ("a", "seats.agent_9.image=x", 'unknown seat "agent_9"'),
        ("a", "seats.agent_0.port=7000", "needs an image or an address"),
        ("a", "seats.agent_0.address=nowhere", "address"),
        ("a", "tls.serverSecret=s", "give both"),
        ("1.a", "pack=true", "part of host names"),
    ],
)
def test_bad_values_are_refused(release, setting, cause):
    result = subprocess.run(["helm", "template", release, CHART, "--set", setting], capture_output=True)
    assert result.returncode == 1 and cause in result.stderr.decode()
