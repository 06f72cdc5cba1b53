// Products in 8-bit integers, four to an instruction. x is as `rounding.wgsl` leaves it.

alias Element = u32;
alias Sums = vec4i;
const INPUTS_AN_ELEMENT = 4u;

fn activations(row: u32, vector: u32) -> vec4u {
    return x[row * (depth() + 1u) + vector];
}

fn scale_of(row: u32) -> f32 {
    return bitcast<f32>(activations(row, depth()).x);
}

fn weights(row: u32, vector: u32) -> vec4u {
    let input = vector * 16u;
    return vec4u(
        pack4xI8(weight_levels(row, input)),
        pack4xI8(weight_levels(row, input + 4u)),
        pack4xI8(weight_levels(row, input + 8u)),
        pack4xI8(weight_levels(row, input + 12u)),
    );
}

fn add_products(sums: Sums, a: Element, w: vec4u) -> Sums {
    return sums + vec4i(dot4I8Packed(a, w.x), dot4I8Packed(a, w.y), dot4I8Packed(a, w.z), dot4I8Packed(a, w.w));
}
