"""A real Kubernetes API server admits the manifests, with warnings as errors. It starts no pod."""

import json
import secrets
import subprocess
from contextlib import ExitStack

import pytest
import trustme
import yaml

from mwp_core.rpc.addresses import free_address
from tests.support.manifests import K8S, Manifests, deploy_tool
from tests.support.tools import ROOT
from tests.support.waiting import eventually

pytestmark = pytest.mark.deploy


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api-server")
    api, clients, peers, token = free_address(), free_address(), free_address(), secrets.token_hex()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    certificate = authority.issue_cert(api.host)
    certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    (folder / "tokens.csv").write_text(f"{token},operator,1,system:masters\n")
    flags = {
        "etcd": {
            "data-dir": "etcd",
            "listen-client-urls": f"http://{clients}",
            "advertise-client-urls": f"http://{clients}",
            "listen-peer-urls": f"http://{peers}",
            "initial-advertise-peer-urls": f"http://{peers}",
            "initial-cluster": f"default=http://{peers}",
        },
        "kube-apiserver": {
            "etcd-servers": f"http://{clients}",
            "bind-address": api.host,
            "advertise-address": api.host,
            "secure-port": api.port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": "server.pem",
            "tls-private-key-file": "key.pem",
            "token-auth-file": "tokens.csv",
            "service-account-issuer": f"https://{api}",
            "service-account-key-file": "key.pem",
            "service-account-signing-key-file": "key.pem",
            "service-cluster-ip-range": "10.0.0.0/24",
        },
    }
    # With no variables, nothing can find the developer's own cluster or proxy.
    alone = {"cwd": folder, "env": {"HOME": str(folder)}}
    connection = [f"--server=https://{api}", f"--token={token}", "--certificate-authority=ca.pem"]

    def run(*arguments, objects=()):
        command = [deploy_tool("kubectl"), *connection, "--warnings-as-errors", *map(str, arguments)]
        text = yaml.safe_dump_all(objects)
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=300, **alone)

    with ExitStack() as stack:
        for program, settings in flags.items():
            log = stack.enter_context((folder / f"{program}.log").open("wb"))
            command = [deploy_tool(program), *(f"--{name}={value}" for name, value in settings.items())]
            server = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log, **alone))
            stack.callback(server.kill)
        eventually(lambda: server.poll() is not None or run("get", "--raw=/readyz").returncode == 0, 180)
        assert server.poll() is None, (folder / "kube-apiserver.log").read_text()
        yield run


def admitted(done):
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def installed(kubectl):
    admitted(kubectl("apply", "-k", K8S / "overlays" / "cpu"))


@pytest.mark.parametrize("overlay", ["cpu", "gpu"])
def test_it_admits_each_overlay_and_the_jobs_made_from_it(kubectl, overlay):
    admitted(kubectl("apply", "-k", K8S / "overlays" / overlay))
    for name in Manifests(overlay).of_kind("CronJob"):
        made = kubectl(
            "-n", "realmwp", "create", "job", f"{name}-{overlay}", f"--from=cronjob/{name}", "-ojson"
        )
        job = json.loads(admitted(made))["spec"]["template"]
        # What the containers read from their labels must be there.
        for label in ("job-name", "controller-uid"):
            assert job["metadata"]["labels"][f"batch.kubernetes.io/{label}"]


@pytest.mark.parametrize("choice", [("cpu", "store-volume", "tls"), ("gpu", "store-s3", "tls", "multi-node")])
def test_it_admits_the_components(kubectl, installed, choice):
    objects = Manifests(*choice).objects
    for it in objects:  # A claim's access mode cannot change, so these are asked for anew.
        if it["kind"] == "PersistentVolumeClaim":
            it["metadata"]["name"] += "-new"
    admitted(kubectl("apply", "--dry-run=server", "-f-", objects=objects))


@pytest.mark.parametrize(
    ("mistake", "objection"),
    [
        ({"securityContext": {"allowPrivilegeEscalation": True}}, "PodSecurity"),
        ({"imagee": ""}, "unknown field"),
    ],
)
def test_it_would_object_to_a_mistake(kubectl, installed, mistake, objection):
    solver = Manifests("cpu").get("Deployment", "solver")
    solver["metadata"]["name"] = "mistaken"
    solver["spec"]["template"]["spec"]["containers"][0] |= mistake
    done = kubectl("apply", "--dry-run=server", "-f-", objects=[solver])
    assert done.returncode == 1 and objection in done.stderr


def test_compose_accepts_its_file():
    command = [
        deploy_tool("docker-compose"),
        "-f",
        ROOT / "deploy" / "compose.yaml",
        "--profile=jobs",
        "config",
    ]
    assert "trainer-cpu" in admitted(subprocess.run(command, capture_output=True, text=True, env={}))
