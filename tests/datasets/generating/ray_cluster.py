"""python ray_cluster.py FOLDER: a Ray cluster of two nodes with a core and a cache each, until its input closes.

It prints its address. The line `worker` kills the workers of the second node, and `node` kills that node.
"""

import sys
from contextlib import suppress
from pathlib import Path

from ray.cluster_utils import Cluster

import psutil  # isort: skip  (Ray brings it)

folder = Path(sys.argv[1])
QUIET = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True, "node_ip_address": "127.0.0.1"}
SYSTEM = {"enable_metrics_collection": False, "enable_worker_prestart": False, "health_check_period_ms": 300}


def kill_workers(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    workers = [child for child in raylet.children() if "draw" in child.cmdline()[0]]
    for worker in workers:
        worker.kill()
    return len(workers)


cluster = Cluster()
try:
    cluster.add_node(env_vars={"DDR_CACHE": str(folder / "cache0")}, _system_config=SYSTEM, **QUIET)
    second = cluster.add_node(env_vars={"DDR_CACHE": str(folder / "cache1")}, **QUIET)
    print(cluster.address, flush=True)
    for line in sys.stdin:
        if line == "worker\n":
            print(kill_workers(second), flush=True)
        else:
            cluster.remove_node(second, allow_graceful=False)
            print(1, flush=True)
finally:
    children = psutil.Process().children(recursive=True)
    cluster.shutdown()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
