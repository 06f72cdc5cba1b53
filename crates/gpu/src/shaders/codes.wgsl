// Unpacks a matrix: one scale a row, then whatever its shader keeps there, then the codes as one stream of bits.

// Four levels of `row` from `column` on. The codes start at word `first`.
fn levels(first: u32, row: u32, column: u32, columns: u32, bits: u32) -> vec4i {
    let bit = (row * columns + column) * bits;
    let at = first + bit / 32u;
    let shift = bit % 32u;
    // In two steps, since a shift by 32 is one by 0.
    let word = (matrix[at] >> shift) | ((matrix[at + 1u] << 1u) << (31u - shift));
    let codes = (vec4u(word) >> (vec4u(0u, 1u, 2u, 3u) * bits)) & vec4u((1u << bits) - 1u);
    return vec4i(codes) - i32(1u << (bits - 1u));
}
