"""Both jobs on YARN's own resource manager and node manager, from Hadoop's minicluster jar."""

import shutil
import subprocess
import sys
from xml.sax.saxutils import escape

import pytest

from narrspark.spark.jars import fetch_jars, spark_home
from tests.conftest import ROOT, SAMPLE
from tests.spark.installs import install
from tests.spark.servers import SMALL_DRIVER, SMALL_JVM, conf_flags, free_port, running, wait_for

PACKAGES = (
    "org.apache.hadoop:hadoop-client-minicluster:3.4.2",
    "org.bouncycastle:bcpkix-jdk18on:1.78.1",  # that jar needs these two, and does not say so
    "javax.xml.bind:jaxb-api:2.3.1",
)
ADDRESSES = (
    "resourcemanager", "resourcemanager.scheduler", "resourcemanager.resource-tracker",
    "resourcemanager.admin", "resourcemanager.webapp",
    "nodemanager", "nodemanager.localizer", "nodemanager.webapp",
)  # fmt: skip


def write_site(file, properties):
    entries = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>"
        for name, value in properties.items()
    )
    file.write_text(f"<configuration>{entries}</configuration>")


@pytest.fixture(scope="module")
def yarn(tmp_path_factory, environment):
    """Its folder, which holds its configuration and its containers' logs."""
    folder = tmp_path_factory.mktemp("yarn")
    (folder / "tmp").mkdir()
    # What containers need to reach the models' hub from this machine, and nothing of its caches.
    network = [n for n in environment if n.startswith("HF_HUB_") or "CERT" in n or "_CA_" in n]
    network += ["HF_ENDPOINT", "HTTPS_PROXY", "https_proxy"]
    site = {f"yarn.{name}.address": f"127.0.0.1:{free_port()}" for name in ADDRESSES} | {
        "hadoop.tmp.dir": folder,
        "yarn.resourcemanager.connect.retry-interval.ms": 1000,
        "yarn.nodemanager.log-dirs": folder / "logs",
        "yarn.nodemanager.user-home-dir": "/proc",  # not even root can write there
        "yarn.nodemanager.env-whitelist": ",".join(["JAVA_HOME", "PATH", "TMPDIR", *network]),
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.nodemanager.disk-health-checker.enable": "false",
        "yarn.nodemanager.resource.memory-mb": 16384,
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": 100,
        "yarn.scheduler.capacity.maximum-am-resource-percent": 1,
    }
    write_site(folder / "yarn-site.xml", site)
    jars = [jar for name in PACKAGES for jar in fetch_jars(name, {})]
    jars.append(f"{spark_home()}/jars/*")
    java = ["java", *SMALL_JVM.split(), "--add-opens=java.base/java.lang=ALL-UNNAMED"]
    java += ["-cp", ":".join(map(str, [folder, *jars])), "-Dorg.apache.logging.log4j.level=INFO"]
    java_home = subprocess.check_output(["realpath", shutil.which("java")], text=True)
    variables = {"JAVA_HOME": java_home.rpartition("/bin/")[0], **environment}

    def daemon(name):
        main = f"org.apache.hadoop.yarn.server.{name.lower()}.{name}"
        own = variables | {"TMPDIR": str(folder / "tmp")}
        return running([*java, main], folder / f"{name}.log", env=own, cwd=folder)

    def has_started():
        said = "".join(log.read_text() for log in folder.glob("*.log"))
        assert "Error starting" not in said, said[said.index("Error starting") :][:3000]
        return "Registered with ResourceManager" in said

    with daemon("ResourceManager"), daemon("NodeManager"):
        wait_for(has_started, "the node manager")
        yield folder


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """An environment packed by venv-pack. It holds narrspark, and points at this one's libraries,
    which would take gigabytes."""
    folder = tmp_path_factory.mktemp("packed")
    shutil.copytree(ROOT / "narrspark", folder / "source/narrspark")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder / "source")
    install(folder / "source", folder / "venv")
    # venv-pack takes a bare path in a .pth file for an editable install.
    (libraries,) = folder.glob("venv/lib/*/site-packages/dependencies.pth")
    libraries.write_text(f"import sys; sys.path.append({libraries.read_text()!r})")
    pack = [sys.executable, "-m", "venv_pack", "-p", folder / "venv", "-o", folder / "env.tar.gz"]
    subprocess.run(pack, check=True)
    shutil.rmtree(folder / "venv")
    return folder / "env.tar.gz"


@pytest.mark.parametrize("mode", ["client", "cluster"])
def test_the_rows_are_the_local_ones(yarn, archive, jobs, environment, tmp_path, mode):
    conf = {
        **SMALL_DRIVER,
        "spark.executor.instances": 2,
        "spark.executor.cores": 1,
        "spark.executor.memory": "1g",
        "spark.executor.memoryOverhead": "3g",
        "spark.executor.defaultJavaOptions": SMALL_JVM,
        "spark.yarn.am.defaultJavaOptions": SMALL_JVM,
        "spark.yarn.jars": f"local:{spark_home()}/jars/*",
        "spark.yarn.stagingDir": tmp_path.as_uri(),
        "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": "127.0.0.1",
        "spark.executorEnv.SPARK_LOCAL_IP": "127.0.0.1",
    }
    if mode == "client":
        conf["spark.pyspark.driver.python"] = sys.executable
    submit = ["spark-submit", "--properties-file", ROOT / "conf/yarn.conf", "--deploy-mode", mode]
    submit += ["--archives", f"{archive}#env", *conf_flags(conf)]
    variables = environment | {"HADOOP_CONF_DIR": str(yarn / "conf"), "SPARK_LOCAL_IP": "127.0.0.1"}
    (yarn / "conf").mkdir(exist_ok=True)
    shutil.copy(yarn / "yarn-site.xml", yarn / "conf")

    def run_job(name, arguments, warehouse):
        command = [*submit, ROOT / f"jobs/{name}.py", *arguments, "--out", warehouse]
        run = subprocess.run(command, env=variables, cwd=tmp_path, capture_output=True, text=True)
        logs = "".join(log.read_text() for log in yarn.glob("logs/*/*/stdout"))
        assert run.returncode == 0, run.stdout + run.stderr[-5000:] + logs
        assert f"Warehouse: {warehouse}" in (run.stdout if mode == "client" else logs)

    for name, arguments in jobs.arguments.items():
        run_job(name, arguments, tmp_path / "wh")
    jobs.assert_same_rows(tmp_path / "wh")
    if mode == "cluster":
        run_job("embed", [SAMPLE / "films/The Last Ferry"], tmp_path / "vectors")
        assert list(yarn.glob("tmp/narrspark-*/embed-*")), "containers keep models under $TMPDIR"
