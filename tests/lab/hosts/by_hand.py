"""A TI as a person starts it from the guide, for tests of adoption."""

TAG = "mellanox/ufm-telemetry:1.0"
SECRET = "0x5ec2e7"
VENDOR = "/tmp/managed_telemetry"
FLAGS = ["--net=host", "--device=/dev/infiniband/"]


def by_hand(host, port, *flags, verb=("run", "--detach"), mounted=("config", "data")):
    host.run(["mkdir", "-p", f"{VENDOR}/{port}/config", f"{VENDOR}/{port}/data"])
    host.path(f"{VENDOR}/{port}/data/samples").write_text("precious")
    host.path(f"{VENDOR}/{port}/config/launch_ibdiagnet_config.ini").write_text(
        f"[ibdiagnet]\nsample_rate=300\nhca=mlx5_1,mlx5_0\nm_key={SECRET}\n"
        f"plugin_env_PROMETHEUS_ENDPOINT=http://127.0.0.1:{port}\nplugin_env_CLX_EXPORT_API_RUN_DT_RECEIVER=1\n"
    )
    mounts = [f"--volume={VENDOR}/{port}/{name}:/{name}" for name in mounted]
    host.docker(*verb, f"--name=theirs-{port}", *FLAGS, *mounts, *flags, TAG)
