// Looks up a table's rows, and adds them to the sum so far if there is one.
// Arguments: rows, width, the table's rows, its bits, whether there is a sum, then an id a row.

@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(2) var<storage, read> matrix: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let at = group.xy * 8u + thread.yx;
    let width = arguments[1];
    if at.x < arguments[0] && at.y * 4u < width {
        let id = arguments[5u + at.x];
        let place = at.x * (width / 4u) + at.y;
        let found = vec4f(levels(arguments[2], id, at.y * 4u, width, arguments[3])) * bitcast<f32>(matrix[id]);
        out[place] = found + select(vec4f(), out[place], arguments[4] == 1u);
    }
}
