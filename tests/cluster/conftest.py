"""`make test-cluster`. All releases share one new namespace, under Pod Security "restricted"."""

import os
import secrets

import pytest

from charts import output
from releases import Release


@pytest.fixture(scope="session")
def agent_image():
    return os.environ.get("AGENT_IMAGE")


@pytest.fixture(scope="session")
def install(tmp_path_factory, agent_image):
    image, namespace = os.environ.get("IMAGE"), f"marlwire-test-{secrets.token_hex(2)}"
    if not (image and agent_image) or image == agent_image:
        pytest.exit("set IMAGE and AGENT_IMAGE to images that the cluster can run; see docs/kubernetes.md", 2)

    def installed(name, values=""):
        return Release(name, namespace, tmp_path_factory.mktemp(name)).installed(image, values)

    output("kubectl", "create", "namespace", namespace)
    try:
        output("kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
        yield installed
    finally:
        output("kubectl", "delete", "namespace", namespace)
