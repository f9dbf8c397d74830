// SPDX-License-Identifier: MIT
/* References, members, containers and templates. */
#include "containers.hpp"

template <int bias> static void add_bias(uint8_t *d, int n)
{
	const int term = bias;

	for (int i = 0; i < n; i++)
		d[i] += term + sizeof(char[bias]);
}

template <class Iterator> static long argmax(Iterator first, Iterator last)
{
	return std::distance(first, std::max_element(first, last));
}

static float dequantise_value(int32_t value, const float &scale)
{
	return static_cast<float>(value) * scale;
}

extern "C" {

/* packed */
void dequantise_vector(float *d, const int32_t *s, const float *scales, int n)
{
	vector_view<float> view(d, n);
	std::vector<float> &scores = view.vector;

	for (size_t i = 0; i < scores.size(); ++i)
		scores[i] = std::max(dequantise_value(s[i], scales[i]), 0.0f);
}

/* packed */
void count_through_reference(int &count, const uint8_t *s, int n)
{
	for (int i = 0; i < n; i++)
		count ^= std::min<int>(s[i], 100);
}

/* packed ... a floating-point minimum or maximum */
uint64_t find_class(const float *s, int n)
{
	struct {
		float score;
		int id;
	} best = { -1e6f, 0 };

	for (int i = 0; i < n; i++) {
		if (s[i] > best.score) {
			best.id = i;
			best.score = s[i];
		}
	}
	return hash_float(best.score) + best.id;
}

/* !left alone */
long search_elements(const float *a, const int8_t *b, const double *c, int n)
{
	vector_view<float> view(a, n);

	return argmax(view.vector.begin(), view.vector.end()) + 1000 * argmax(b, b + n) +
	       1000000 * argmax(c, c + n) + 1000000000 * (std::min_element(a, a + n) - a);
}

/* !left alone */
void instantiate_twice(uint8_t *d, int n)
{
	add_bias<1>(d, n);
	add_bias<2>(d, n);
}

/* left alone: an if statement has an init-statement */
void use_init_statement(uint8_t *d, int n)
{
	for (int i = 0; i < n; i++)
		if (d[i]++; d[i] > 9)
			d[i] = 0;
}

}
