/* SPDX-License-Identifier: MIT */
#ifndef BPU_BINDING_H
#define BPU_BINDING_H

#include <stdbool.h>

/* The vendor's library that translates the addresses in the BPU's descriptors. */
#define BPU_RUNTIME_LIBRARY "libcnn_intf"

/**
 * enum bpu_binding - whose hbmem_phyaddr() the vendor's runtime calls
 * @BPU_BOUND_TO_CORE:		this core's, or there is no runtime
 * @BPU_WOULD_BIND_TO_VENDOR:	the vendor's, if the program loads the runtime later
 * @BPU_BOUND_TO_VENDOR:	the vendor's, and the runtime is loaded
 */
enum bpu_binding {
	BPU_BOUND_TO_CORE,
	BPU_WOULD_BIND_TO_VENDOR,
	BPU_BOUND_TO_VENDOR,
};

/* The core translates the address of bpu_binding_probe to BPU_PROBE_PHYS. */
extern const char bpu_binding_probe;
#define BPU_PROBE_PHYS 1

enum bpu_binding bpu_get_binding(void);
bool bpu_is_still_bound_to_core(void);

#endif
