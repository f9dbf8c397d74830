#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs mainline's dma-buf heap selftest in the guest, with each node as the only heap.
set -e
mkdir -p /dev/dma_heap
mount -t tmpfs heaps /dev/dma_heap
trap 'umount /dev/dma_heap' EXIT
for node in bpu_mem bpu_mem_uncached; do
	ln -sf ../$node /dev/dma_heap/heap
	./dmabuf-heap | tee /tmp/heap.log
	grep -q 'Totals: pass:11 fail:0 .*skip:0' /tmp/heap.log
done
