/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Captures frames of a solid colour from vivid, the kernel's virtual camera.
 */
#ifndef BPU_TEST_VIVID_H
#define BPU_TEST_VIVID_H

#include <bpu_mem.h>
#include <bpu_predict/bpu_predict_extension.h>
#include <linux/videodev2.h>
#include <string.h>
#include <unistd.h>

#include "harness/helpers.h"

#define VIVID_WIDTH		640
#define VIVID_HEIGHT		360
#define VIVID_FRAME_SIZE	((size_t)VIVID_WIDTH * VIVID_HEIGHT * 3)
#define VIVID_FRAME_COUNT	3
/* The control for the test pattern. Green and blue follow red. */
#define VIVID_PATTERN		0xf0f000
#define VIVID_RED		7

/* Returns an fd that captures RGB frames, or -1 if @path is not vivid. */
static inline int open_vivid(const char *path)
{
	struct v4l2_format format = {
		.type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
		.fmt.pix = { VIVID_WIDTH, VIVID_HEIGHT, .pixelformat = V4L2_PIX_FMT_RGB24 },
	};
	struct v4l2_streamparm rate = { .type = format.type, .parm.capture.timeperframe = { 1, 60 } };
	/* Disable the on-screen text. */
	struct v4l2_control osd = { .id = VIVID_PATTERN + 1, .value = 2 };
	struct v4l2_capability caps;
	int video_fd = open(path, O_RDWR);

	if (video_fd < 0 || ioctl(video_fd, VIDIOC_QUERYCAP, &caps) ||
	    strcmp((char *)caps.driver, "vivid") != 0)
		return -1;
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_S_FMT, &format));
	TEST_ASSERT(format.fmt.pix.sizeimage == VIVID_FRAME_SIZE);
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_S_PARM, &rate) && !ioctl(video_fd, VIDIOC_S_CTRL, &osd));
	return video_fd;
}

/* Fills each of @mems with one frame in which only @channel is set. */
static inline void capture_frames(int video_fd, BPU_MEMORY_S *mems, int channel)
{
	struct v4l2_control control = { .id = VIVID_PATTERN, .value = VIVID_RED + channel };
	struct v4l2_requestbuffers request = {
		.count = VIVID_FRAME_COUNT,
		.type = V4L2_BUF_TYPE_VIDEO_CAPTURE,
		.memory = V4L2_MEMORY_DMABUF,
	};
	struct v4l2_buffer buffer = { .type = request.type, .memory = request.memory };

	TEST_ASSERT(!ioctl(video_fd, VIDIOC_S_CTRL, &control));
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_REQBUFS, &request));
	for (int i = 0; i < VIVID_FRAME_COUNT; i++) {
		buffer.index = i;
		buffer.m.fd = bpu_mem_export(mems[i].virAddr);
		TEST_ASSERT(!ioctl(video_fd, VIDIOC_QBUF, &buffer));
		close(buffer.m.fd);
	}
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_STREAMON, &request.type));
	for (int i = 0; i < VIVID_FRAME_COUNT; i++)
		TEST_ASSERT(!ioctl(video_fd, VIDIOC_DQBUF, &buffer) &&
			    !(buffer.flags & V4L2_BUF_FLAG_ERROR));
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_STREAMOFF, &request.type));
	request.count = 0;
	TEST_ASSERT(!ioctl(video_fd, VIDIOC_REQBUFS, &request));
}

static inline bool is_solid_frame(const uint8_t *bytes, size_t channel)
{
	for (size_t offset = 0; offset < VIVID_FRAME_SIZE; offset++)
		if (bytes[offset] != (offset % 3 == channel ? 255 : 0))
			return false;
	return true;
}

#endif
