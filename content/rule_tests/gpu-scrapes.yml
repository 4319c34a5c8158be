---
# All series are synthetic.
rule_files: [../gpu.yml]
evaluation_interval: 1m
tests:
  - name: the GPU Operator's exporter is not billed for a free GPU without honorLabels
    input_series:
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter",
          exported_namespace="ml", exported_pod="a", exported_container="c"}
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '0'
      - series: >-
          DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter",
          exported_namespace="ml", exported_pod="a", exported_container="c"}
        values: '4'
      - series: >-
          DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter",
          exported_namespace="ml", exported_pod="a", exported_container="c"}
        values: '12'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '16'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 75
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1"}'
            value: 0
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0

  - name: the GPU Operator's exporter is not billed for a free GPU with honorLabels
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '12'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="1", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '16'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 75
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1"}'
            value: 0
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0

  - name: the standalone exporter is not billed for a free GPU without honorLabels
    input_series:
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="mon", pod="dcgm-x", container="exporter", exported_namespace="ml",
          exported_pod="a", exported_container="c"}
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '0'
      - series: >-
          DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="mon", pod="dcgm-x", container="exporter", exported_namespace="ml",
          exported_pod="a", exported_container="c"}
        values: '4'
      - series: >-
          DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="mon", pod="dcgm-x", container="exporter", exported_namespace="ml",
          exported_pod="a", exported_container="c"}
        values: '12'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '16'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 75
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1"}'
            value: 0
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0

  - name: the standalone exporter is not billed for a free GPU with honorLabels
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '12'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="1", namespace="mon", pod="dcgm-x", container="exporter"}'
        values: '16'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 75
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1"}'
            value: 0
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0

  - name: a workload's container may be called exporter where exported labels tell them apart
    input_series:
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="mon", pod="dcgm-x", container="exporter", exported_namespace="ml",
          exported_pod="a", exported_container="exporter"}
        values: '75'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="exporter"}'
            value: 75

  - name: a doubled scrape counts once though shape and node name differ
    input_series:
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="ml", pod="a", container="c", job="ours",
          instance="x:1"}
        values: '75'
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x",
          container="nvidia-dcgm-exporter", exported_namespace="ml", exported_pod="a", exported_container="c", job="theirs"}
        values: '75'
      - series: >-
          DCGM_FI_DEV_FB_USED{node="n1", gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="ml", pod="a", container="c", job="ours",
          instance="x:1"}
        values: '4'
      - series: >-
          DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="ml", pod="a", container="c", job="ours",
          instance="x:1"}
        values: '12'
      - series: >-
          DCGM_FI_DEV_FB_USED{gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x",
          container="nvidia-dcgm-exporter", exported_namespace="ml", exported_pod="a", exported_container="c", job="theirs"}
        values: '4'
      - series: >-
          DCGM_FI_DEV_FB_FREE{gpu="0", Hostname="n1.lab", UUID="GPU-u", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x",
          container="nvidia-dcgm-exporter", exported_namespace="ml", exported_pod="a", exported_container="c", job="theirs"}
        values: '12'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", Hostname="n1.lab", gpu_uuid="u"}'
            value: 75
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: >-
              container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", Hostname="n1.lab",
              gpu_uuid="u"}
            value: 25
      - expr: node:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n1"}'
            value: 0.75
      - expr: node:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n1"}'
            value: 4194304
      - expr: node:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_allocated:count{node="n1"}'
            value: 1
      - expr: node:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_idle:count{node="n1"}'
            value: 0

  - name: scrapes with labels of their own count once
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="one", instance="x:1", service="s", endpoint="e"}'
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="two"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="three", team="t"}'
        values: '25'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="one", instance="x:1", service="s", endpoint="e"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="one", instance="x:1", service="s", endpoint="e"}'
        values: '12'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="three", team="t"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", job="three", team="t"}'
        values: '12'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 75
      - expr: sum(container_resources_gpu_memory_usage_percent)
        eval_time: 0m
        exp_samples:
          - labels: '{}'
            value: 25
      - expr: namespace:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_utilisation:avg{namespace="ml"}'
            value: 0.75
      - expr: namespace:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_memory_used_bytes:sum{namespace="ml"}'
            value: 4194304
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0

  - name: an old and a new exporter pod at one address count once
    input_series:
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", exported_namespace="ml", exported_pod="a", exported_container="c", namespace="gpu-operator",
          pod="old", container="nvidia-dcgm-exporter"}
        values: '75'
      - series: >-
          DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", exported_namespace="ml", exported_pod="a", exported_container="c", namespace="gpu-operator",
          pod="new", container="nvidia-dcgm-exporter"}
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="gpu-operator", pod="old", container="nvidia-dcgm-exporter"}'
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="gpu-operator", pod="new", container="nvidia-dcgm-exporter"}'
        values: '75'
      - series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{node="n1", gpu="0", Hostname="n1"}'
        values: '1'
      - series: 'DCGM_FI_DEV_ROW_REMAP_FAILURE{gpu="0", Hostname="n1"}'
        values: '1'
    promql_expr_test:
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1"}'
            value: 0.75
      - expr: gpu:aifabric_fault:max
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_fault:max{node="n1", gpu="0", fault="row_remap_failure"}'
            value: 1

  - name: MIG slices use engine activity and do not collide
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '0'
      - series: 'DCGM_FI_PROF_GR_ENGINE_ACTIVE{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '0.5'
      - series: 'DCGM_FI_PROF_GR_ENGINE_ACTIVE{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
        values: '0.25'
      - series: 'DCGM_FI_PROF_GR_ENGINE_ACTIVE{node="n1", gpu="0", GPU_I_ID="3"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
        values: '12'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
            value: 50
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
            value: 25
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
            value: 50
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="2"}'
            value: 0.25
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", GPU_I_ID="3"}'
            value: 0
      - expr: node:aifabric_gpus:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus:count{node="n1"}'
            value: 1
      - expr: pod:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpu_utilisation:avg{namespace="ml", pod="a", node="n1"}'
            value: 0.375
      - expr: pod:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpu_memory_used_bytes:sum{namespace="ml", pod="a", node="n1"}'
            value: 12582912
      - expr: pod:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpus_allocated:count{namespace="ml", pod="a", node="n1"}'
            value: 2
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 0

  - name: a MIG slice without profiling has no usage and is not idle
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", GPU_I_ID="1"}'
        values: '8'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples: []
      - expr: node:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples: []
      - expr: node:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_allocated:count{node="n1"}'
            value: 1

  - name: copies of a shared card add up to one card
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '50'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '8'
    promql_expr_test:
      - expr: container_resources_gpu_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
            value: 50
          - labels: 'container_resources_gpu_usage_percent{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
            value: 50
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
            value: 50
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
            value: 50
      - expr: gpu:aifabric_memory_used_bytes:max
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_memory_used_bytes:max{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 4194304
          - labels: 'gpu:aifabric_memory_used_bytes:max{node="n1", gpu="0", namespace="ml", pod="b", container="c"}'
            value: 4194304
      - expr: namespace:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_utilisation:avg{namespace="ml"}'
            value: 0.5
      - expr: namespace:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_memory_used_bytes:sum{namespace="ml"}'
            value: 8388608
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 1
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 0
      - expr: node:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n1"}'
            value: 0.5
      - expr: node:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n1"}'
            value: 8388608
      - expr: node:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_allocated:count{node="n1"}'
            value: 1
      - expr: node:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_idle:count{node="n1"}'
            value: 0

  - name: a shared card with figures per pod gives each its share of the card
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '75'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '0'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '75'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '12'
      - series: 'DCGM_FI_DEV_FB_FREE{node="n1", gpu="0", namespace="gpu-operator", pod="nvidia-dcgm-exporter-x", container="nvidia-dcgm-exporter"}'
        values: '4'
    promql_expr_test:
      - expr: container_resources_gpu_memory_usage_percent
        eval_time: 0m
        exp_samples:
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="a", container="c", vgpu="0"}'
            value: 50
          - labels: 'container_resources_gpu_memory_usage_percent{node="n1", gpu="0", namespace="ml", pod="b", container="c", vgpu="1"}'
            value: 25
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.75
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="b", container="c"}'
            value: 0
      - expr: gpu:aifabric_memory_used_bytes:max
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_memory_used_bytes:max{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 8388608
          - labels: 'gpu:aifabric_memory_used_bytes:max{node="n1", gpu="0", namespace="ml", pod="b", container="c"}'
            value: 4194304
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 0
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="b", node="n1"}'
            value: 1
      - expr: node:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n1"}'
            value: 0.75
      - expr: node:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n1"}'
            value: 12582912
      - expr: node:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_allocated:count{node="n1"}'
            value: 1
      - expr: node:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_idle:count{node="n1"}'
            value: 0

  - name: roll-ups by pod, namespace and node
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '100'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="ml", pod="a", container="c"}'
        values: '0'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n2", gpu="0", namespace="ml", pod="b", container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n2", gpu="1"}'
        values: '0'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n3", gpu="0"}'
        values: '25'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '8'
      - series: 'DCGM_FI_DEV_FB_USED{node="n1", gpu="1", namespace="ml", pod="a", container="c"}'
        values: '1'
      - series: 'DCGM_FI_DEV_FB_USED{node="n2", gpu="0", namespace="ml", pod="b", container="c"}'
        values: '4'
      - series: 'DCGM_FI_DEV_FB_USED{node="n2", gpu="1"}'
        values: '0'
      - series: 'DCGM_FI_DEV_FB_USED{node="n3", gpu="0"}'
        values: '2'
    promql_expr_test:
      - expr: pod:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpu_utilisation:avg{namespace="ml", pod="a", node="n1"}'
            value: 0.5
          - labels: 'pod:aifabric_gpu_utilisation:avg{namespace="ml", pod="b", node="n2"}'
            value: 0.5
      - expr: pod:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpu_memory_used_bytes:sum{namespace="ml", pod="a", node="n1"}'
            value: 9437184
          - labels: 'pod:aifabric_gpu_memory_used_bytes:sum{namespace="ml", pod="b", node="n2"}'
            value: 4194304
      - expr: pod:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpus_allocated:count{namespace="ml", pod="a", node="n1"}'
            value: 2
          - labels: 'pod:aifabric_gpus_allocated:count{namespace="ml", pod="b", node="n2"}'
            value: 1
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 1
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="b", node="n2"}'
            value: 0
      - expr: namespace:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_utilisation:avg{namespace="ml"}'
            value: 0.5
      - expr: namespace:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpu_memory_used_bytes:sum{namespace="ml"}'
            value: 13631488
      - expr: namespace:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_allocated:count{namespace="ml"}'
            value: 3
      - expr: namespace:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'namespace:aifabric_gpus_idle:count{namespace="ml"}'
            value: 1
      - expr: node:aifabric_gpu_utilisation:avg
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n1"}'
            value: 0.5
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n2"}'
            value: 0.25
          - labels: 'node:aifabric_gpu_utilisation:avg{node="n3"}'
            value: 0.25
      - expr: node:aifabric_gpu_memory_used_bytes:sum
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n1"}'
            value: 9437184
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n2"}'
            value: 4194304
          - labels: 'node:aifabric_gpu_memory_used_bytes:sum{node="n3"}'
            value: 2097152
      - expr: node:aifabric_gpus_allocated:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_allocated:count{node="n1"}'
            value: 2
          - labels: 'node:aifabric_gpus_allocated:count{node="n2"}'
            value: 1
          - labels: 'node:aifabric_gpus_allocated:count{node="n3"}'
            value: 0
      - expr: node:aifabric_gpus_idle:count
        eval_time: 0m
        exp_samples:
          - labels: 'node:aifabric_gpus_idle:count{node="n1"}'
            value: 1
          - labels: 'node:aifabric_gpus_idle:count{node="n2"}'
            value: 0
          - labels: 'node:aifabric_gpus_idle:count{node="n3"}'
            value: 0

  - name: a GPU is idle after a whole quiet window, until it works or is released
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
        values: '90 1x19 90 0x19 stale'
    promql_expr_test:
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 10m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 0
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 17m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 1
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 21m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 0
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 40m
        exp_samples:
          - labels: 'pod:aifabric_gpus_idle:count{namespace="ml", pod="a", node="n1"}'
            value: 1
      - expr: pod:aifabric_gpus_idle:count
        eval_time: 43m
        exp_samples: []

  - name: a scrape with only some workload labels, or only some exported ones, loses no GPU
    input_series:
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="0", namespace="mon", exported_namespace="ml", pod="a", container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="1", namespace="ml", pod="a", container="exporter", exported_container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="2", pod="x", exported_pod="a", namespace="ml", exported_container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="3", pod="x", exported_pod="a", exported_namespace="ml", container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="4", pod="a", container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="5", namespace="ml", container="c"}'
        values: '50'
      - series: 'DCGM_FI_DEV_GPU_UTIL{node="n1", gpu="6", namespace="ml", pod="a"}'
        values: '50'
      - series: 'DCGM_FI_PROF_GR_ENGINE_ACTIVE{Hostname="n1", gpu="7", GPU_I_ID="1", namespace="ml", pod="a", container="c"}'
        values: '0.5'
    promql_expr_test:
      - expr: gpu:aifabric_utilisation:ratio
        eval_time: 0m
        exp_samples:
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="0", namespace="ml", pod="a", container="c"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="1", namespace="ml", pod="a", container="c"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="2", namespace="ml", pod="a", container="c"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="3", namespace="ml", pod="a", container="c"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="4"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="5"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="6"}'
            value: 0.5
          - labels: 'gpu:aifabric_utilisation:ratio{node="n1", gpu="7", GPU_I_ID="1", namespace="ml", pod="a", container="c"}'
            value: 0.5
