"""Runs rendered pods as local processes, with their own commands, arguments, environments and probes.

Only places are translated. Each pod listens on a loopback address of its own, a mount path becomes a folder,
and a small DNS server answers for the Services. Nothing else comes from the developer's environment.
"""

import csv
import itertools
import os
import random
import re
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from mwp_core.rpc.addresses import free_address
from mwp_core.rpc.health import is_serving
from tests.support import bank
from tests.support.cluster import START_SECONDS, Service
from tests.support.manifests import containers, selects
from tests.support.tools import ROOT, TOOLS_PATH
from tests.support.waiting import eventually


def environment(container, manifests, secrets, labels):
    """As the kubelet makes it: later entries win, and `$(NAME)` is an earlier one."""
    values = {}

    def secret(reference):
        assert reference.get("optional") or reference["name"] in secrets, f"{reference} is required"
        return secrets.get(reference["name"], {})

    for source in container.get("envFrom", []):
        if "secretRef" in source:
            values |= secret(source["secretRef"])
        else:
            values |= manifests.get("ConfigMap", source["configMapRef"]["name"])["data"]
    for entry in container.get("env", []):
        source = entry.get("valueFrom", {})
        if reference := source.get("secretKeyRef"):
            if reference["key"] in secret(reference):
                values[entry["name"]] = secret(reference)[reference["key"]]
        elif reference := source.get("fieldRef"):
            values[entry["name"]] = labels[reference["fieldPath"].split("'")[1]]
        else:
            values[entry["name"]] = re.sub(r"\$\((\w+)\)", lambda name: values[name[1]], entry["value"])
    return values


class Pod:
    metric = Service.metric

    def __init__(self, cluster, name, template, labels=(), variables=()):
        self.cluster, self.name, self.template = cluster, name, template
        self.ip = f"{cluster.network}.{next(cluster.numbers)}"
        self.folder = cluster.folder / f"{name}-{self.ip}"
        self.folder.mkdir()
        self.log_file = self.folder / "log"
        self.labels, self.variables = dict(labels), dict(variables)
        self.main = template["spec"]["containers"][0]
        self.ports = {port["name"]: port["containerPort"] for port in self.main.get("ports", [])}
        self.options = {"metrics": f"{self.ip}:{self.ports.get('metrics')}"}
        self.process = None

    def start(self, container=None):
        container = container or self.main
        mounts = {it["mountPath"]: self._volume(it["name"]) for it in container.get("volumeMounts", [])}
        programs = self.cluster.images(container["image"].partition(":")[0].removeprefix("realmwp-"))
        given = environment(container, self.cluster.manifests, self.cluster.secrets, self.labels)
        local = {name: self._translated(value, mounts) for name, value in given.items()}
        scratch = str(mounts.get("/tmp", self.folder))
        local |= {"PATH": f"{programs}{os.pathsep}{TOOLS_PATH}", "HOME": scratch, "TMPDIR": scratch}
        command = [self._translated(part, mounts) for part in container["command"] + container["args"]]
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=scratch, env=local | self.variables, stdout=log, stderr=log
            )
        return self

    def run(self):
        """A job's containers in turn. The exit status of the first that fails, or 0."""
        for container in containers(self.template):
            if status := self.start(container).process.wait(600):
                return status
        return 0

    def probe(self, kind):
        assert self.process.poll() is None, self.log()
        probe = self.main[f"{kind}Probe"]
        if "grpc" in probe:
            return is_serving(f"{self.ip}:{probe['grpc']['port']}", probe["grpc"]["service"], 10)
        with socket.socket() as connection:
            return connection.connect_ex((self.ip, probe["tcpSocket"]["port"])) == 0

    def wait_ready(self):
        eventually(lambda: self.probe("readiness"), START_SECONDS)
        return self

    def terminate(self):
        """Its exit status, which must come within the grace period."""
        self.process.terminate()
        return self.process.wait(self.template["spec"]["terminationGracePeriodSeconds"])

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def log(self):
        return self.log_file.read_text()

    def kill(self):
        if self.is_running():
            if self.labels:  # torchrun must stop its workers, which a kill would leave behind.
                self.terminate()
            self.process.kill()
            self.process.wait()

    def _volume(self, name):
        volume = next((it for it in self.template["spec"].get("volumes", []) if it["name"] == name), {})
        if "persistentVolumeClaim" in volume:
            return self.cluster.claim(volume["persistentVolumeClaim"]["claimName"])
        folder = self.folder / name
        folder.mkdir(exist_ok=True)
        for key, content in (
            self.cluster.secrets[volume["secret"]["secretName"]].items() if "secret" in volume else ()
        ):
            (folder / key).write_bytes(content)
        return folder

    def _translated(self, text, mounts):
        cluster = self.cluster
        if mounts:
            mounted = rf"(?<![\w/:.-])({'|'.join(mounts)})(?![\w-])"
            text = re.sub(mounted, lambda path: str(mounts[path[1]]), text)
        text = text.replace("0.0.0.0", self.ip).replace("dns:///", f"dns://{cluster.dns_address}/")
        text = re.sub(r"(?<=redis://)(\w+)", lambda name: cluster.addresses(name[1])[0], text)
        if subdomain := self.template["spec"].get("subdomain"):
            # torchrun asks the system's resolver, and takes its port on every address.
            port = cluster.manifests.get("Service", subdomain)["spec"]["ports"][0]["port"]
            text = text.replace(f"$JOB-0.{subdomain}", "127.0.0.1").replace(str(port), cluster.rendezvous)
        return text


def this_environment(image):
    return Path(sys.executable).parent


class LocalCluster:
    """`images` gives the folder of programs for an image, and `variables` are added to the services' own."""

    def __init__(self, manifests, folder, secrets=(), images=this_environment, variables=()):
        if sys.platform != "linux":
            pytest.skip("only Linux has a loopback address for each pod")
        self.manifests, self.folder, self.secrets, self.images = manifests, folder, dict(secrets), images
        self.variables = dict(variables) | ({"PYTHONPATH": str(ROOT)} if images is this_environment else {})
        self.network = "127.{}.{}".format(*random.SystemRandom().sample(range(1, 255), 2))
        self.numbers = itertools.count(1)
        self.rendezvous = str(free_address().port)
        self.pods = []

    def __enter__(self):
        self._stack = ExitStack()
        dns = self._stack.enter_context(socketserver.UDPServer(("127.0.0.1", 0), self._answer_dns))
        self.dns_address = "{}:{}".format(*dns.server_address)
        threading.Thread(target=dns.serve_forever, args=[0.05], daemon=True).start()
        self._stack.callback(dns.shutdown)
        return self

    def __exit__(self, *_):
        self._stack.close()

    def claim(self, name):
        self.manifests.get("PersistentVolumeClaim", name)
        (self.folder / name).mkdir(exist_ok=True)
        return self.folder / name

    def copy_bank(self, variations):
        with (self.claim("workspace") / "bank.csv").open("w", newline="", encoding="utf-8") as stream:
            rows = [(it.text, it.expression) for it in bank.BANK + bank.variations(variations)]
            csv.writer(stream).writerows([("text", "equation"), *rows])

    def add(self, workload):
        return self._add(
            Pod(self, workload, self.manifests.templates()[workload], (), self.variables)
        ).start()

    def install(self):
        """One pod of each workload that serves, all ready."""
        stores = {name: self.add(name).wait_ready() for name in ("cache", "taught")}
        services = {name: self.add(name) for name in ("retriever", "solver", "gateway")}
        for pod in services.values():
            pod.wait_ready()
        for name in ("solver", "gateway"):
            eventually(lambda pod=services[name]: pod.metric("realmwp_dependency_up", dependency="retriever"))
        return stores | services

    def job(self, cronjob, name, index=0):
        """A pod of `kubectl create job NAME --from=cronjob/...`, not yet started."""
        labels = {"batch.kubernetes.io/job-name": name, "batch.kubernetes.io/controller-uid": "uid"}
        variables = self.variables | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
        if self.manifests.get("CronJob", cronjob)["spec"]["jobTemplate"]["spec"].get("completionMode"):
            variables["JOB_COMPLETION_INDEX"] = str(index)
        return self._add(Pod(self, name, self.manifests.templates()[cronjob], labels, variables))

    def addresses(self, service):
        found = self.manifests.of_kind("Service").get(service)
        pods = [pod for pod in self.pods if found and selects(found["spec"]["selector"], pod.template)]
        return [pod.ip for pod in pods if pod.is_running()]

    def _add(self, pod):
        self.pods.append(pod)
        self._stack.callback(pod.kill)
        return pod

    def _answer_dns(self, request, caller, _):
        query, connection = request
        end = query.index(0, 12) + 5
        first_label, wants_ipv4 = query[13 : 13 + query[12]].decode(), query[end - 4 : end - 2] == b"\0\1"
        addresses = self.addresses(first_label) if wants_ipv4 else []
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(addresses), 0, 0)
        records = (struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(ip) for ip in addresses)
        connection.sendto(header + query[12:end] + b"".join(records), caller)
