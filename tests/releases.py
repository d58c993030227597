"""Releases of the chart in the cluster that KUBECONFIG names."""

import contextlib
import io
import json
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from charts import CHART, output

PATIENCE_S = 900


@dataclass
class Release:
    name: str
    namespace: str
    folder: Path

    def kubectl(self, *arguments):
        return output("kubectl", "-n", self.namespace, *arguments)

    def helm(self, verb, *arguments, **popen):
        return output("helm", verb, "-n", self.namespace, self.name, *arguments, **popen)

    def selector(self, component=None):
        mine = f"--selector=app.kubernetes.io/instance={self.name}"
        return f"{mine},app.kubernetes.io/component={component}" if component else mine

    def items(self, kind, component=None):
        return json.loads(self.kubectl("get", kind, self.selector(component), "-o", "json"))["items"]

    def pods(self, component=None):
        """The ids of those that are not being deleted, by name."""
        everyone = (pod["metadata"] for pod in self.items("pods", component))
        return {pod["name"]: pod["uid"] for pod in everyone if "deletionTimestamp" not in pod}

    def shell(self, host, *arguments):
        return self.kubectl("exec", f"deploy/{self.name}-{host}", *arguments)

    def log(self):
        return self.kubectl("logs", "--tail=-1", self.selector("orchestrator")).decode()

    def job_is(self, state):
        conditions = [c for job in self.items("jobs") for c in job["status"].get("conditions", [])]
        return any(c["type"] == state and c["status"] == "True" for c in conditions)

    def wait(self, condition):
        give_up = time.monotonic() + PATIENCE_S
        while not condition():
            assert not self.job_is("Failed"), self.log()
            assert time.monotonic() < give_up, self.kubectl("get", "pods").decode()
            time.sleep(2)

    def table(self, name):
        """A table of the live run; one that is not there yet has no rounds."""
        text = self.shell("results", "--", "sh", "-c", f"cat run/{name}.csv || echo round")
        return pd.read_csv(io.BytesIO(text))

    def advance(self, rounds):
        """Waits until that many more have been evaluated."""
        goal = len(self.table("progress")) + rounds
        self.wait(lambda: len(self.table("progress")) >= goal)

    def upgrade(self, *settings):
        self.helm("upgrade", CHART, "--reuse-values", *(f"--set={setting}" for setting in settings))
        # Touching a pod makes the kubelet refresh its ConfigMaps now, not within two minutes.
        self.kubectl(
            "annotate", "pods", self.selector("orchestrator"), "--overwrite", f"touched={time.time()}"
        )

    def results(self):
        """The run directory, once the Job has ended."""
        self.wait(lambda: self.job_is("Complete"))
        with tarfile.open(fileobj=io.BytesIO(self.shell("results", "--", "tar", "-c", "run"))) as archive:
            archive.extractall(self.folder, filter="data")
        return self.folder / "run"

    @contextlib.contextmanager
    def installed(self, image, values):
        try:
            self.helm("install", CHART, "-f", "-", f"--set=image.name={image}", input=values.encode())
            self.kubectl("rollout", "status", f"deploy/{self.name}-results", f"--timeout={PATIENCE_S}s")
            yield self
        finally:
            self.helm("uninstall", "--ignore-not-found")
            self.kubectl("delete", "pods", self.selector())
