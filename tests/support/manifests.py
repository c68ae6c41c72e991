"""The Kubernetes manifests, as kustomize renders them."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest
import yaml

from tests.support.tools import ROOT, TOOLS_PATH

K8S = ROOT / "deploy" / "k8s"
SERVICES = ("gateway", "solver", "retriever")


def deploy_tool(name):
    """The fetched ones come first, because they are of one Kubernetes release."""
    fetched = [str(ROOT / ".tools" / folder) for folder in ("deploy/bin", "bin")]
    program = shutil.which(name, path=os.pathsep.join([*fetched, TOOLS_PATH]))
    if program is None:
        pytest.skip(f"{name} is missing: run scripts/ensure-deploy-tools.sh")
    return program


@cache
def rendered(overlay, *components):
    """With the components switched on as an operator does it, in a copy of the overlay's own file."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(K8S, Path(scratch) / "k8s") / "overlays" / overlay
        text = (folder / "kustomization.yaml").read_text()
        for line in ("components:", *(f"  - ../../components/{name}" for name in components)):
            assert f"# {line}\n" in text
            text = text.replace(f"# {line}\n", f"{line}\n") if components else text
        (folder / "kustomization.yaml").write_text(text)
        command = [deploy_tool("kubectl"), "kustomize", str(folder)]
        done = subprocess.run(command, capture_output=True, text=True, env={"KUBECONFIG": os.devnull})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


class Manifests:
    def __init__(self, overlay="cpu", *components):
        self.objects = list(yaml.safe_load_all(rendered(overlay, *components)))

    def of_kind(self, *kinds):
        return {it["metadata"]["name"]: it for it in self.objects if it["kind"] in kinds}

    def get(self, kind, name):
        return self.of_kind(kind)[name]

    def templates(self):
        """Every pod template, by the name of its workload."""
        workloads = self.of_kind("Deployment", "StatefulSet", "CronJob")
        return {name: it["spec"].get("jobTemplate", it)["spec"]["template"] for name, it in workloads.items()}


def containers(template):
    return [*template["spec"].get("initContainers", []), *template["spec"]["containers"]]


def selects(labels, template):
    return labels.items() <= template["metadata"]["labels"].items()
