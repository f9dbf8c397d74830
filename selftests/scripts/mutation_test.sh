#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Mutation testing: removing each safeguard from a copy of the driver must make a test fail.
#
# usage: mutation_test.sh KDIR ROOT
# ROOT is a guest root with the tests in /tests.
# shellcheck disable=SC2317 # called through run_test
set -uo pipefail
# shellcheck source=selftests/guest/common.sh
. "$(dirname "$0")/../guest/common.sh"
# shellcheck source=selftests/harness/tap.sh
. "$top/selftests/harness/tap.sh"

kdir=$1 root=$2
make_work_dir
cp -r "$top"/{Kbuild,driver,uapi} "$work"
mkdir -p "$work/root/lib/modules"

# test_mutant FILE SED-SCRIPT COMMAND EXPECTED-FAILING-TEST
test_mutant() {
	for file in "$top"/driver/*.c; do
		cmp -s "$file" "$work/driver/${file##*/}" || cp "$file" "$work/driver"
	done
	sed -i "$2" "$work/driver/$1"
	expect_failure differ cmp "$top/driver/$1" "$work/driver/$1"
	cross_make -s -C "$kdir" M="$work" KCFLAGS=-w modules
	cp "$work/bpu_mem.ko" "$work/root/lib/modules"
	expect_failure "^not ok .*$4" "$guest/boot.sh" -r "$root" -r "$work/root" -c "/tests/$3" "$kdir"
}

run_test 'without the clean' test_mutant buffer.c 's/bpu_cache_clean(.*;/;/' \
	cache_test cpu_write_reaches_dram_only_after_clean
run_test 'without the invalidate' test_mutant buffer.c 's/bpu_cache_invalidate(.*;/;/' \
	cache_test bpu_write_reaches_cpu_only_after_invalidate
run_test 'without the clean before a write' test_mutant buffer.c 's/if (write)$/if (0)/' \
	cache_test partial_line_write_preserves_bpu_data
run_test 'without the wait for fences' test_mutant buffer.c 's/ret = dma_resv_wait/ret = 0 \&\& dma_resv_wait/' \
	share_test sync_waits_for_fences
run_test 'without the zeroing' test_mutant cache.c '/memset/d' scrub_test reused_immediately
run_test 'without the clean after zeroing' test_mutant cache.c \
	'/DMA_TO_DEVICE, false/d' scrub_test reused_immediately
run_test 'without the invalidate after zeroing' test_mutant cache.c \
	'/DMA_FROM_DEVICE, false/d' scrub_test reused_immediately
run_test 'without the search for zeroed pages' test_mutant placement.c \
	's/prefer_zeroed ? first : NULL/NULL/' \
	'pool_test -t frame_skips_unzeroed_pages' frame_skips_unzeroed_pages
run_test 'without the wait for a complete exit' test_mutant quarantine.c \
	's/if (is_exiting(.*/if (0)/' \
	'quarantine_test -t ends_one_second_after_complete_exit' ends_one_second_after_complete_exit
run_test 'without the write-combine type' test_mutant mapping.c 's/pgprot_writecombine(vma/(vma/' \
	cache_test uncached_buffer_skips_maintenance
run_test 'without the write-combine type in vmap' test_mutant mapping.c 's/pgprot_writecombine(PAGE/(PAGE/' \
	mapping_test uncached.vmap_matches_memory_type
run_test 'without the unmapping at a reclaim' test_mutant reclaim.c '/unmap_mapping_range/d' \
	'reuse_test -t resize_reclaims' resize_reclaims
run_test 'without the count of references' test_mutant reuse.c \
	's/file_count(dmabuf->file) == UNSHARED_FILE_COUNT/true/' \
	'reuse_test -t buffer_with_another_reference_is_not_cached' another_reference
run_test 'without the invalidate at a reuse' test_mutant reuse.c 's/bpu_cache_invalidate(.*;/;/' \
	'reuse_test -t unzeroed_reuse_has_no_valid_line' unzeroed_reuse
run_test 'without the check of write permission' test_mutant ioctl.c \
	's/!file_permission(file, MAY_WRITE)/true/' heap_test opener_without_write_permission
print_totals
