// SPDX-License-Identifier: GPL-2.0
/*
 * CPU mappings of a buffer, for user space and for the kernel. All of them
 * have the buffer's memory type.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "mapping.h"

/* Maps @page_count pages from @pfn, each @pfn_step after the previous one. */
static void *vmap_pfns(unsigned long pfn, unsigned long page_count, unsigned long pfn_step,
		       pgprot_t prot)
{
	struct page **pages = kvmalloc_array(page_count, sizeof(*pages), GFP_KERNEL);
	unsigned long i;
	void *vaddr;

	if (!pages)
		return NULL;
	for (i = 0; i < page_count; i++)
		pages[i] = pfn_to_page(pfn + i * pfn_step);
	vaddr = vmap(pages, page_count, VM_MAP, prot);
	kvfree(pages);
	return vaddr;
}

/* Maps @page_count pages from index @first_page. On failure, drops the caller's pin. */
static void *vmap_pinned(struct bpu_buffer *buffer, unsigned long first_page,
			 unsigned long page_count)
{
	unsigned long pfn = buffer->allocation.extent.pfn + first_page;
	void *vaddr;

	if (buffer->cacheable)
		return phys_to_virt(PFN_PHYS(pfn));
	vaddr = vmap_pfns(pfn, page_count, 1, pgprot_writecombine(PAGE_KERNEL));
	if (!vaddr)
		bpu_buffer_unpin(buffer);
	return vaddr;
}

static void vunmap_and_unpin(struct bpu_buffer *buffer, void *vaddr)
{
	if (!buffer->cacheable)
		vunmap(vaddr);
	bpu_buffer_unpin(buffer);
}

static void free_placeholder(struct bpu_buffer *buffer)
{
	__free_page(buffer->placeholder);
	buffer->placeholder = NULL;
}

/*
 * Returns NULL on failure, for which the dma-buf core WARNs. Any user can pass a cached
 * buffer to an importer, so that maps one placeholder page repeatedly instead of failing.
 * The core keeps at most one such mapping for each buffer.
 */
void *bpu_buffer_vmap_for_importer(struct bpu_buffer *buffer)
{
	unsigned long page_count = buffer->allocation.extent.page_count;
	void *vaddr;

	if (!bpu_buffer_pin(buffer))
		return vmap_pinned(buffer, 0, page_count);

	buffer->placeholder = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!buffer->placeholder)
		return NULL;
	vaddr = vmap_pfns(page_to_pfn(buffer->placeholder), page_count, 0, PAGE_KERNEL);
	if (!vaddr)
		free_placeholder(buffer);
	return vaddr;
}

void bpu_buffer_vunmap_for_importer(struct bpu_buffer *buffer, void *vaddr)
{
	if (buffer->placeholder) {
		vunmap(vaddr);
		free_placeholder(buffer);
	} else {
		vunmap_and_unpin(buffer, vaddr);
	}
}

/* For ptrace and /proc/PID/mem, which repeat the call for each page. */
static int mapping_access(struct vm_area_struct *vma, unsigned long addr, void *buf, int len,
			  int write)
{
	struct bpu_buffer *buffer = vma->vm_private_data;
	size_t offset = offset_in_page(addr);
	void *page;

	if (write && !(vma->vm_flags & VM_WRITE))
		return -EACCES;

	if (bpu_buffer_pin(buffer))
		return -ESTALE;
	page = vmap_pinned(buffer, vma->vm_pgoff + PFN_DOWN(addr - vma->vm_start), 1);
	if (!page)
		return -ENOMEM;

	len = min_t(size_t, len, PAGE_SIZE - offset);
	if (write)
		memcpy(page + offset, buf, len);
	else
		memcpy(buf, page + offset, len);
	vunmap_and_unpin(buffer, page);
	return len;
}

/*
 * A process that exits with the buffer mapped may have BPU tasks that use it, whichever
 * process drops the last reference. Its address space can also be torn down by execve(),
 * or by a reader of /proc; the creator is then the best approximation of that process.
 */
static void mapping_close(struct vm_area_struct *vma)
{
	struct bpu_buffer *buffer = vma->vm_private_data;

	if (atomic_read(&vma->vm_mm->mm_users) || bpu_buffer_is_cached(buffer))
		return;
	bpu_quarantine_start(&buffer->quarantine,
			     current->flags & PF_EXITING ? task_tgid(current) : buffer->creator);
}

static const struct vm_operations_struct mapping_ops = {
	.close = mapping_close,
	.access = mapping_access,
};

/*
 * A PFN mapping cannot grow, and its pages cannot be pinned, so they are inaccessible
 * after the last munmap() and close(). The dma-buf core has validated the range.
 */
int bpu_buffer_mmap(struct dma_buf *dmabuf, struct vm_area_struct *vma)
{
	struct bpu_buffer *buffer = dmabuf->priv;
	pgprot_t prot;
	int ret;

	/* Not VM_SHARED, which a shared mapping of a read-only fd lacks. */
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	/* Stored in the VMA, so that mprotect() preserves the memory type. */
	if (!buffer->cacheable)
		vma->vm_page_prot = pgprot_writecombine(vma->vm_page_prot);

	/* The A53 cannot set the dirty bit itself, and would fault once for each page. */
	prot = vma->vm_page_prot;
	if (vma->vm_flags & VM_WRITE)
		prot = __pgprot(pte_val(pte_mkdirty(pfn_pte(0, prot))));

	ret = bpu_buffer_pin(buffer);
	if (ret)
		return ret;
	vma->vm_ops = &mapping_ops;
	vma->vm_private_data = buffer;
	ret = remap_pfn_range(vma, vma->vm_start, buffer->allocation.extent.pfn + vma->vm_pgoff,
			      vma->vm_end - vma->vm_start, prot);
	bpu_buffer_unpin(buffer);
	return ret;
}
