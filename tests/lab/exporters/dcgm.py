"""The DCGM exporter under the GPU Operator, with its default fields and the optional health fields."""

from tests.lab.exporters import fleet

GPUS = 4
MEMORY_MIB, RESERVED_MIB = 81_559, 560
HEALTH_COUNTERS = (
    "PCIE_REPLAY_COUNTER",
    "UNCORRECTABLE_REMAPPED_ROWS",
    "CORRECTABLE_REMAPPED_ROWS",
    "ECC_DBE_VOL_TOTAL",
    "ECC_SBE_VOL_TOTAL",
    "THERMAL_VIOLATION",
    "POWER_VIOLATION",
    "NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL",
    "NVLINK_CRC_DATA_ERROR_COUNT_TOTAL",
    "NVLINK_REPLAY_ERROR_COUNT_TOTAL",
    "NVLINK_RECOVERY_ERROR_COUNT_TOTAL",
)


def _use(moment, gpu):
    """The labels of the container that holds a GPU, its utilisation in percent, and its memory in MiB."""
    if gpu < 2:
        holder = {"namespace": fleet.NAMESPACE, "pod": moment.node.pod, "container": "pytorch"}
        return holder, 40 if moment.degraded else 94 + (moment.node.number + gpu) % 3, 70_000
    if gpu == 2 and moment.node == fleet.NODES[-1]:
        return {"namespace": "research", "pod": "notebook-0", "container": "jupyter"}, 0, 2_000
    return {}, 0, 0


def samples(moment):
    for gpu in range(GPUS):
        holder, percent, used = _use(moment, gpu)
        labels = {
            "gpu": gpu,
            "UUID": f"GPU-00000000-0000-4000-8000-{moment.node.number:06x}{gpu:06x}",
            "pci_bus_id": f"00000000:{0x18 + 0x10 * gpu:02X}:00.0",
            "device": f"nvidia{gpu}",
            "modelName": "NVIDIA H100 80GB HBM3",
            "Hostname": moment.node.name,
            "DCGM_FI_DRIVER_VERSION": "570.86.15",
            **holder,
        }
        device = {
            "GPU_UTIL": percent,
            "MEM_COPY_UTIL": percent // 2,
            "FB_USED": used,
            "FB_FREE": MEMORY_MIB - RESERVED_MIB - used,
            "FB_RESERVED": RESERVED_MIB,
            "SM_CLOCK": 1980 if percent else 345,
            "MEM_CLOCK": 2619,
            "GPU_TEMP": 30 + percent // 3,
            "MEMORY_TEMP": 35 + percent // 3,
            "SLOWDOWN_TEMP": 89,
            "POWER_USAGE": 70 + 6 * percent,
            "TOTAL_ENERGY_CONSUMPTION": int(moment.seconds * (600_000 if gpu < 2 else 70_000)),
            "CLOCK_THROTTLE_REASONS": 0 if percent else 1,
            **dict.fromkeys(("ROW_REMAP_FAILURE", "ROW_REMAP_PENDING", *HEALTH_COUNTERS), 0),
        }
        profiling = {
            "GR_ENGINE_ACTIVE": percent / 100,
            "PIPE_TENSOR_ACTIVE": percent / 200,
            "DRAM_ACTIVE": percent / 250,
            "PCIE_TX_BYTES": percent * 100_000_000,
            "PCIE_RX_BYTES": percent * 100_000_000,
        }
        yield from ((f"DCGM_FI_DEV_{name}", labels, value) for name, value in device.items())
        yield from ((f"DCGM_FI_PROF_{name}", labels, value) for name, value in profiling.items())
        yield "DCGM_FI_DEV_XID_ERRORS", {**labels, "err_code": 0, "err_msg": "No Error"}, 0
        yield "DCGM_EXP_XID_ERRORS_COUNT", {**labels, "window_size_in_ms": 300_000}, 0
        yield "DCGM_EXP_CLOCK_EVENTS_COUNT", {**labels, "window_size_in_ms": 300_000}, 0
        yield "DCGM_EXP_GPU_HEALTH_STATUS", {**labels, "health_watch": "MEM", "health_error_code": "DCGM_FR_OK"}, 0
