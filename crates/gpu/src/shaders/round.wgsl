// Rounds activations for products in integers, a workgroup a row. Arguments: rows, width.

@group(0) @binding(1) var<storage, read_write> rounded: array<u32>;
@group(0) @binding(2) var<storage, read> floats: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    round_row(group.x, thread);
}
