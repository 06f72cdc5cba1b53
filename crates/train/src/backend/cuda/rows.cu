// Element-wise and row-wise kernels, for blocks of 256 threads. A null pointer stands for an operand that is absent.

#define EACH_ELEMENT(i, count) for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < count; i += gridDim.x * 256)
// In the kernels that give a warp to each row.
#define EACH_COLUMN(column) for (unsigned column = threadIdx.x % 32; column < width; column += 32)

__device__ float warp_sum(float value) {
  for (int step = 1; step < 32; step *= 2) value += __shfl_xor_sync(0xffffffffu, value, step);
  return value;
}

// As in dropout.rs.
__device__ float dropout(unsigned index, unsigned key, unsigned threshold, float scale) {
  unsigned x = index + key;
  x = (x ^ x >> 16) * 0x85ebca6bu;
  x = (x ^ x >> 13) * 0xc2b2ae35u;
  return (x ^ x >> 16) < threshold ? 0 : scale;
}

extern "C" __global__ void activate(float *y, const float *bias, float *slopes, unsigned count, unsigned width,
                                    unsigned gelu) {
  EACH_ELEMENT(i, count) {
    float x = y[i] + bias[i % width], cdf = gelu ? 0.5f + 0.5f * erff(x * 0.70710678f) : 1;
    y[i] = x * cdf;
    if (slopes) slopes[i] = cdf + x * 0.3989423f * __expf(-0.5f * x * x);
  }
}

// A block takes 32 columns of 128 rows. `products` may be `b` itself.
extern "C" __global__ void column_sums(const float *a, const float *b, float *products, float *sums, unsigned rows,
                                       unsigned width) {
  __shared__ float parts[8][32];
  unsigned lane = threadIdx.x % 32, column = blockIdx.x * 32 + lane, first = blockIdx.y * 128 + threadIdx.x / 32;
  float values[16], sum = 0;
#pragma unroll
  for (int i = 0; i < 16; i++) {
    size_t at = (size_t)(first + 8 * i) * width + column;
    values[i] = first + 8 * i < rows && column < width ? a[at] * (b ? b[at] : 1) : 0;
  }
#pragma unroll
  for (int i = 0; i < 16; i++) {
    if (products && first + 8 * i < rows && column < width) products[(size_t)(first + 8 * i) * width + column] = values[i];
    sum += values[i];
  }
  parts[threadIdx.x / 32][lane] = sum;
  __syncthreads();
  if (threadIdx.x >= 32 || column >= width) return;
  for (int i = 1; i < 8; i++) sum += parts[i][lane];
  atomicAdd(sums + column, sum);
}

extern "C" __global__ void norm_forward(const float *__restrict__ x, const float *__restrict__ residual,
                                        const float *__restrict__ gain, const float *__restrict__ bias,
                                        float *__restrict__ y, float *__restrict__ standard, float *factors,
                                        unsigned rows, unsigned width, float epsilon, unsigned key, unsigned threshold,
                                        float scale) {
  unsigned row = blockIdx.x * 8 + threadIdx.x / 32, start = row * width;
  if (row >= rows) return;
  float sum = 0, squares = 0;
  EACH_COLUMN(column) {
    unsigned at = start + column;
    sum += standard[at] = residual ? x[at] * dropout(at, key, threshold, scale) + residual[at] : x[at];
  }
  float mean = warp_sum(sum) / width;
  EACH_COLUMN(column) squares += (standard[start + column] - mean) * (standard[start + column] - mean);
  float factor = factors[row] = rsqrtf(warp_sum(squares) / width + epsilon);
  EACH_COLUMN(column) {
    float value = standard[start + column] = (standard[start + column] - mean) * factor;
    y[start + column] = value * gain[column] + bias[column];
  }
}

extern "C" __global__ void norm_backward(const float *__restrict__ dy, const float *__restrict__ gain,
                                         const float *__restrict__ standard, const float *factors,
                                         float *__restrict__ dx, float *__restrict__ d_residual, unsigned rows,
                                         unsigned width, unsigned key, unsigned threshold, float scale) {
  unsigned row = blockIdx.x * 8 + threadIdx.x / 32, start = row * width;
  if (row >= rows) return;
  float sum = 0, along = 0;
  EACH_COLUMN(column) {
    float slope = dy[start + column] * gain[column];
    sum += slope, along += slope * standard[start + column];
  }
  sum = warp_sum(sum) / width, along = warp_sum(along) / width;
  EACH_COLUMN(column) {
    unsigned at = start + column;
    float d_sum = (dy[at] * gain[column] - sum - standard[at] * along) * factors[row];
    dx[at] = d_sum * dropout(at, key, threshold, scale);
    if (d_residual) d_residual[at] = d_sum;
  }
}

extern "C" __global__ void scatter(const float *dy, const unsigned *rows, float *dx, unsigned count, unsigned width) {
  EACH_ELEMENT(i, count) atomicAdd(dx + (size_t)rows[i / width] * width + i % width, dy[i]);
}

extern "C" __global__ void add_squares(const float *values, float *sum, unsigned count) {
  float own = 0;
  EACH_ELEMENT(i, count) own += values[i] * values[i];
  own = warp_sum(own);
  if (threadIdx.x % 32 == 0) atomicAdd(sum, own);
}

// As in optimizer.rs.
extern "C" __global__ void adamw(unsigned count, float *__restrict__ weights, float *__restrict__ means,
                                 float *__restrict__ squares, const float *__restrict__ gradients, float clip,
                                 float keep, float rate, float correction, float beta_1, float beta_2, float epsilon) {
  EACH_ELEMENT(i, count) {
    float g = gradients[i] * clip;
    float m = means[i] = beta_1 * means[i] + (1 - beta_1) * g;
    float v = squares[i] = beta_2 * squares[i] + (1 - beta_2) * g * g;
    weights[i] = keep * weights[i] - rate * m / (sqrtf(v) * correction + epsilon);
  }
}
