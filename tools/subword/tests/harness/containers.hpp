/* SPDX-License-Identifier: MIT */
/* Lets C++ test inputs use the memory of the harness through the standard containers. */
#ifndef SUBWORD_CONTAINERS_HPP
#define SUBWORD_CONTAINERS_HPP

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "harness.h"

#define restrict __restrict

/* A std::vector whose elements are the @count at @data. It relies on the layout of libstdc++. */
template <class T> union vector_view {
	std::vector<T> vector;

	vector_view(const T *data, size_t count)
	{
		const T *pointers[] = { data, data + count, data + count };

		memcpy(static_cast<void *>(&vector), pointers, sizeof(pointers));
	}

	~vector_view()
	{
	}
};

#endif
