import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import ddr
from commands import contents
from ddr.files import cache_folder

HERE = Path(__file__).parent
needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="ray is not installed")

OWN_STYLE = f"""
extends = {str(HERE / "cheap.toml")!r}
families.spare = {{ regular = "material/cmss10.ttf" }}
families.mine = {{ regular = "material/cmr10.ttf", fallback = "spare" }}
fonts.body = "mine"
floats.figures = 0.3
text.corpus = "material"
pictures = {{ figures = "material", figure_share = 1 }}
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, cheap):
    cheap(tmp_path_factory.mktemp("fonts"), 1)  # fills the font cache
    # Its sockets' paths must be short.
    with tempfile.TemporaryDirectory(prefix="ray") as name:
        folder = Path(name)
        # Without this file Ray asks the clouds' metadata services where it is, even with its statistics off.
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": name,
            "DDR_CACHE": str(cache_folder()),
            "RAY_TMPDIR": name,
            "RAY_AUTH_MODE": "token",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system: use loopback, and seek no outside address
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # or it would report that the statistics are off
        }
        for node in range(2):  # converting the built-in fonts anew would take most of the test's time
            shutil.copytree(cache_folder() / "fonts", folder / f"cache{node}" / "fonts")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, HERE / "ray_cluster.py", name], env=environment, **pipes) as nodes:

            def kill(what):
                print(what, file=nodes.stdin, flush=True)
                return int(nodes.stdout.readline())

            address = nodes.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            yield SimpleNamespace(address=address, folder=folder, environment=environment, kill=kill)


@pytest.fixture
def own_style(tmp_path, monkeypatch):
    monkeypatch.setenv("DDR_CACHE", str(shutil.copytree(cache_folder() / "fonts", tmp_path / "cache/fonts").parent))
    (material := tmp_path / "material").mkdir()
    for font in ("cmr10.ttf", "cmss10.ttf"):
        shutil.copy(Path(find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf" / font, material)
    (material / "words.txt").write_text(" ".join(f"Tenant number {n} pays the rent in good time." for n in range(9)))
    for number, pixels in enumerate(np.random.default_rng(0).integers(0, 200, (3, 60, 90), np.uint8)):
        Image.fromarray(pixels).save(material / f"{number}.png")
    (tmp_path / "own.toml").write_text(OWN_STYLE)
    return tmp_path / "own.toml"


def wait_until(run, condition):
    while not condition():
        assert run.poll() is None, run.communicate()
        time.sleep(0.02)


@needs_ray
def test_a_cluster_that_loses_a_worker_and_a_node_gives_the_bytes_of_one_machine(
    tmp_path, cluster, own_style, cheap, command
):
    out, pages = tmp_path / "set", 250
    whole = contents(cheap(tmp_path / "whole", pages, styles=own_style, scan=0.3, pdf=True, text=True))
    options = [f"--pages={pages}", f"--style={own_style}", "--dpi=20", "--scan=0.3", "--pdf", "--text"]
    run = subprocess.Popen(
        [*command, "generate", out, *options, f"--ray={cluster.address}"],
        env=cluster.environment | {"DDR_CACHE": str(tmp_path / "cache")},
        stderr=subprocess.PIPE,
    )
    wait_until(run, lambda: any(out.glob("images/*")))
    # From here on, a worker that looked for the driver's files would fail.
    shutil.rmtree(tmp_path / "material")
    shutil.rmtree(tmp_path / "cache")
    wait_until(run, lambda: any(cluster.folder.glob("cache1/sent-pictures/*")) and cluster.kill("worker"))
    drawn = len(list(out.glob("images/*")))
    wait_until(run, lambda: len(list(out.glob("images/*"))) > drawn + 40)
    cluster.kill("node")
    assert run.poll() is None
    assert b"Traceback" not in run.communicate(timeout=300)[1]
    assert run.returncode == 0
    assert contents(out) == whole


@needs_ray
def test_a_run_on_a_cluster_that_was_stopped_is_finished_without_it(tmp_path, cluster, cheap, cheap_arguments, command):
    out = tmp_path / "set"
    arguments = cheap_arguments(out, 400, "--shard=1/2", f"--ray={cluster.address}")
    run = subprocess.Popen([*command, *arguments], env=cluster.environment, stderr=subprocess.PIPE)
    wait_until(run, lambda: any(out.glob("images/*")))
    run.send_signal(signal.SIGTERM)
    assert run.communicate(timeout=60)[1].splitlines()[-1].startswith(b"ddr: stopped")
    assert run.returncode == 143
    assert contents(cheap(out, 400, shard=(1, 2))) == contents(cheap(tmp_path / "whole", 400, shard=(1, 2)))


@needs_ray
def test_a_callers_own_connection_is_used_and_left_open(tmp_path, cluster, cheap):
    script = f"""
import ddr, ray
ray.init({cluster.address!r})
for seed in (0, 1):
    ddr.generate(str(seed), 6, styles={str(HERE / "cheap.toml")!r}, dpi=20, seed=seed, ray="auto")
assert ray.is_initialized()
"""
    subprocess.run([sys.executable, "-c", script], env=cluster.environment, cwd=tmp_path, check=True)
    assert contents(tmp_path / "1") == contents(cheap(tmp_path / "whole", 6, seed=1))


@needs_ray
def test_nodes_with_another_version_are_refused(tmp_path, cluster, cheap_arguments, command):
    (newer := tmp_path / "site" / "ddr_layout-99.0.dist-info").mkdir(parents=True)
    (newer / "METADATA").write_text("Name: ddr-layout\nVersion: 99.0\n")
    run = subprocess.run(
        [*command, *cheap_arguments(tmp_path / "set", 9, "--ray=auto")],
        env=cluster.environment | {"PYTHONPATH": str(newer.parent)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 2
    assert f"the Ray node {socket.gethostname()} has another version" in run.stderr
    assert "not 99.0" in run.stderr
    assert not any(tmp_path.glob("set/images/*"))


@needs_ray
def test_a_wrong_address_is_refused_at_once_and_starts_no_cluster(tmp_path, cheap):
    with socket.socket() as deaf, pytest.raises(ddr.UserError, match="nothing answers"):
        deaf.bind(("127.0.0.1", 0))
        cheap(tmp_path / "set", 1, ray=f"127.0.0.1:{deaf.getsockname()[1]}")
    for address in ("local", "", "head:port"):
        with pytest.raises(ddr.UserError, match="not a Ray address"):
            cheap(tmp_path / "set", 1, ray=address)
    assert not (tmp_path / "set").exists()


def test_without_ray_the_message_says_how_to_get_it(tmp_path, cheap, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(ddr.UserError, match="pip install"):
        cheap(tmp_path, 1, ray="auto")
