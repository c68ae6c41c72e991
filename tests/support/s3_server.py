"""A real S3-compatible server, SeaweedFS, on loopback, with one empty bucket and made-up keys."""

import json
import subprocess
from contextlib import contextmanager

from mwp_core.rpc.addresses import free_address
from tests.support.manifests import deploy_tool
from tests.support.waiting import eventually

BUCKET = "realmwp"
KEY, SECRET = "made-up-key", "made-up-secret"


def s3_variables(address):
    """With these and no other AWS_* variable, every address that the client knows is `address`."""
    return {
        "AWS_ENDPOINT_URL": f"http://{address}",
        "AWS_METADATA_ENDPOINT": f"http://{address}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
    }


@contextmanager
def s3_server(folder):
    """Yields the variables that lead a client to it."""
    weed = deploy_tool("weed")
    identity = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
    ports = {
        f"{part}.port{kind}": free_address().port
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    command = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-s3", "-s3.config=keys.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=256"]
    command += ["-volume.max=32", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    alone = {"cwd": folder, "env": {"HOME": str(folder), "AWS_EC2_METADATA_DISABLED": "true"}}
    log_file = folder / "log"
    with log_file.open("wb") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log, **alone)
    try:
        eventually(lambda: server.poll() is not None or "S3 API Server" in log_file.read_text(), 120)
        assert server.poll() is None, log_file.read_text()
        master = f"-master=127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"
        filer = f"-filer=127.0.0.1:{ports['filer.port']}.{ports['filer.port.grpc']}"
        create = f"s3.bucket.create -name {BUCKET}\n".encode()
        subprocess.run([weed, "shell", master, filer], input=create, check=True, timeout=120, **alone)
        yield s3_variables(f"127.0.0.1:{ports['s3.port']}")
    finally:
        server.kill()
        server.wait()
