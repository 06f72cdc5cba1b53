// Products in 32-bit floats.

alias Element = f32;
alias Sums = vec4f;
const INPUTS_AN_ELEMENT = 1u;

fn activations(row: u32, vector: u32) -> vec4f {
    return x[row * depth() + vector];
}

fn scale_of(row: u32) -> f32 {
    return 1.0;
}

fn weights(row: u32, vector: u32) -> vec4f {
    return vec4f(weight_levels(row, vector * 4u));
}

fn add_products(sums: Sums, a: Element, w: vec4f) -> Sums {
    return fma(vec4f(a), w, sums);
}
