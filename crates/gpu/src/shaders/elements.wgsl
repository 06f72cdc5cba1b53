// The entry of every shader whose threads each compute one vector of the output, by its function `element`.

@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;

@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let at = group.xy * 8u + thread.yx;
    let vectors = arguments[1] / 4u;
    if at.x < arguments[0] && at.y < vectors {
        out[at.x * vectors + at.y] = element(at.x, at.y, vectors);
    }
}
