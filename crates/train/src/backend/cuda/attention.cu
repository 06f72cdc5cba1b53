// Attention and its gradients (Dao et al. 2022), for heads of HEAD floats. Four threads share one head of one row, so a
// warp has eight neighbouring rows, which mostly read the same keys. The grid's second index is the head.

#define WARP 0xffffffffu
#define QUADS (HEAD / 16)
#define EACH(i) _Pragma("unroll") for (int i = 0; i < 4 * QUADS; i++)
#define SCALE rsqrtf((float)HEAD)

// A thread's quarter of a head.
struct Part {
  float at[4 * QUADS];
};

__device__ unsigned own_row() { return blockIdx.x * 64 + threadIdx.x / 4; }
__device__ size_t head_of(unsigned row) { return (size_t)row * gridDim.y + blockIdx.y; }

__device__ Part load(const float *matrix, unsigned row) {
  const float4 *quads = (const float4 *)(matrix + head_of(row) * HEAD) + threadIdx.x % 4;
  Part part;
#pragma unroll
  for (int i = 0; i < QUADS; i++) {
    float4 quad = __ldg(quads + 4 * i);
    part.at[4 * i] = quad.x, part.at[4 * i + 1] = quad.y, part.at[4 * i + 2] = quad.z, part.at[4 * i + 3] = quad.w;
  }
  return part;
}

__device__ void store(float *matrix, unsigned row, const Part &part, float factor) {
  float *values = matrix + head_of(row) * HEAD + threadIdx.x % 4 * 4;
  EACH(i) values[i / 4 * 16 + i % 4] = part.at[i] * factor;
}

// Over the whole head. Every thread of the warp must take part.
__device__ float dot(const Part &a, const Part &b) {
  float sum = 0;
  EACH(i) sum += a.at[i] * b.at[i];
  sum += __shfl_xor_sync(WARP, sum, 1);
  return sum + __shfl_xor_sync(WARP, sum, 2);
}

__device__ unsigned warp_max(unsigned value) {
  for (int step = 4; step < 32; step *= 2) value = max(value, __shfl_xor_sync(WARP, value, step));
  return value;
}

__device__ unsigned key_count(uint4 ranges) { return ranges.y - ranges.x + ranges.w - ranges.z; }

// A query's key number `index`. Past its last one, any row that exists.
__device__ unsigned key_row(uint4 ranges, unsigned index) {
  unsigned shared = ranges.y - ranges.x;
  return index < shared ? ranges.x + index : index < key_count(ranges) ? ranges.z + index - shared : 0;
}

extern "C" __global__ void attend(const float *q, const float *k, const float *v, const uint4 *keys, float *y,
                                  float *log_sums, unsigned rows) {
  unsigned row = min(own_row(), rows - 1);
  uint4 ranges = keys[row];
  Part query = load(q, row), mixed = {};
  float top = -1e30f, total = 0;
  unsigned steps = warp_max(key_count(ranges));
#pragma unroll 2
  for (unsigned index = 0; index < steps; index++) {
    Part key = load(k, key_row(ranges, index)), value = load(v, key_row(ranges, index));
    float score = dot(query, key) * SCALE;
    if (index >= key_count(ranges)) score = -2e30f;
    float higher = fmaxf(top, score), kept = __expf(top - higher), weight = __expf(score - higher);
    EACH(i) mixed.at[i] = mixed.at[i] * kept + weight * value.at[i];
    total = total * kept + weight, top = higher;
  }
  if (own_row() >= rows) return;
  store(y, row, mixed, 1 / total);
  log_sums[head_of(row)] = top + logf(total);
}

// Also writes `means`: the mean over a query's keys of the gradient at their weights.
extern "C" __global__ void query_gradient(const float *q, const float *k, const float *v, const uint4 *keys,
                                          const float *y, const float *dy, const float *log_sums, float *means,
                                          float *dq, unsigned rows) {
  unsigned row = min(own_row(), rows - 1);
  uint4 ranges = keys[row];
  Part query = load(q, row), slope = load(dy, row), sum = {};
  float mean = dot(slope, load(y, row)), log_sum = log_sums[head_of(row)];
  unsigned steps = warp_max(key_count(ranges));
#pragma unroll 2
  for (unsigned index = 0; index < steps; index++) {
    Part key = load(k, key_row(ranges, index)), value = load(v, key_row(ranges, index));
    float d_score = __expf(dot(query, key) * SCALE - log_sum) * (dot(slope, value) - mean);
    if (index >= key_count(ranges)) d_score = 0;
    EACH(i) sum.at[i] += d_score * key.at[i];
  }
  if (own_row() >= rows) return;
  store(dq, row, sum, SCALE);
  means[head_of(row)] = mean;
}

extern "C" __global__ void key_gradient(const float *q, const float *k, const float *v, const uint4 *keys,
                                        const uint2 *queries, const float *dy, const float *log_sums,
                                        const float *means, float *dk, float *dv, unsigned rows) {
  unsigned row = min(own_row(), rows - 1);
  uint2 hull = queries[row];
  Part key = load(k, row), value = load(v, row), d_key = {}, d_value = {};
  unsigned steps = warp_max(hull.y - hull.x);
#pragma unroll 2
  for (unsigned index = 0; index < steps; index++) {
    bool inside = hull.x + index < hull.y;
    unsigned other = inside ? hull.x + index : 0;
    uint4 ranges = keys[other];
    Part query = load(q, other), slope = load(dy, other);
    float weight = __expf(dot(query, key) * SCALE - log_sums[head_of(other)]);
    if (!inside || !((ranges.x <= row && row < ranges.y) || (ranges.z <= row && row < ranges.w))) weight = 0;
    float d_score = weight * (dot(slope, value) - means[head_of(other)]);
    EACH(i) d_key.at[i] += d_score * query.at[i], d_value.at[i] += weight * slope.at[i];
  }
  if (own_row() >= rows) return;
  store(dk, row, d_key, SCALE);
  store(dv, row, d_value, 1);
}
