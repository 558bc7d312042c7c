import base64
import shutil

import pytest
from pyarrow import fs

from tests.spark.servers import free_port, is_listening, running, wait_for
from tests.spark.test_stores import in_new_process

ACCOUNT, KEY = "studio", base64.b64encode(b"dummy").decode()


@pytest.mark.skipif(not shutil.which("azurite-blob"), reason="npm install --global azurite")
def test_jobs_on_azure(environment, tmp_path):
    port = free_port()
    command = ["azurite-blob", "--blobHost", "127.0.0.1", "--blobPort", port]
    command += ["--inMemoryPersistence", "--skipApiVersionCheck", "--disableTelemetry"]
    accounts = {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}
    with running(command, tmp_path / "log", env=environment | accounts, cwd=tmp_path):
        wait_for(lambda: is_listening(port), "Azurite")
        fs.AzureFileSystem(
            ACCOUNT,
            account_key=KEY,
            blob_storage_authority=f"127.0.0.1:{port}",
            dfs_storage_authority=f"127.0.0.1:{port}",
            blob_storage_scheme="http",
            dfs_storage_scheme="http",
        ).create_dir("films")
        variables = {
            "AZURE_STORAGE_ENDPOINT": f"http://127.0.0.1:{port}/{ACCOUNT}",
            "AZURE_STORAGE_ACCOUNT_KEY": KEY,
            "AZURE_MSI_ENDPOINT": f"http://127.0.0.1:{port}",
            "IDENTITY_ENDPOINT": f"http://127.0.0.1:{port}",
        }
        root = f"abfss://films@{ACCOUNT}.dfs.core.windows.net/story"
        in_new_process("run_jobs", variables, root, str(tmp_path))
