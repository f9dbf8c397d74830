# SPDX-License-Identifier: (GPL-2.0 OR MIT)
%YAML 1.2
---
$id: http://devicetree.org/schemas/hobot,bpu-mem.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Contiguous memory for the BPU of the Horizon X3

maintainers:
  - Bpumem maintainers <maintainers@users.noreply.bpumem.example>

description:
  The BPU, the X3's neural accelerator, takes 32-bit physical addresses and does
  not snoop the CPU's caches. This node names the memory region for its buffers.
  A tree has at most one such node, and none of its parents may be dma-coherent.

properties:
  compatible:
    const: hobot,bpu-mem

  memory-region:
    maxItems: 1
    description:
      A reusable shared-dma-pool that lies below 4 GiB. On an X3 it must be
      ion_cma, outside which the BPU's writes are blocked.

  hobot,carveout-size:
    $ref: /schemas/types.yaml#/definitions/uint32
    multipleOf: 0x100000
    description:
      The size in bytes, a multiple of 1 MiB, of the part of the region that is
      permanently reserved and used first. With 0, the whole region is shared
      with the kernel.

required:
  - compatible
  - memory-region
  - hobot,carveout-size

additionalProperties: false

examples:
  - |
    bpu-mem {
        compatible = "hobot,bpu-mem";
        memory-region = <&ion_cma>;
        hobot,carveout-size = <0x2000000>;
    };
