// A workgroup computes 8 × 32 outputs, 32 elements at a time, so that one sentence still gives a GPU many workgroups.

// As [row][8 vectors].
var<workgroup> x_tile: array<vec4<Element>, 64>;
// As [element][8 vectors of 4 rows].
var<workgroup> weight_tile: array<vec4<Element>, 256>;

@compute @workgroup_size(8, 8)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let row = group.x * 8u + thread.y;
    let slot = thread.x * 32u + thread.y;
    var sums = Sums();
    for (var vector = 0u; vector < depth(); vector += 8u) {
        x_tile[thread.y * 8u + thread.x] = operand(false, row, vector + thread.x);
        let loaded = block(true, group.y * 32u + thread.y * 4u, vector + thread.x);
        weight_tile[slot] = loaded[0];
        weight_tile[slot + 8u] = loaded[1];
        weight_tile[slot + 16u] = loaded[2];
        weight_tile[slot + 24u] = loaded[3];
        workgroupBarrier();
        for (var k = 0u; k < 8u; k++) {
            let a = x_tile[thread.y * 8u + k];
            let at = k * 32u + thread.x;
            sums = add_products(sums, a.x, weight_tile[at]);
            sums = add_products(sums, a.y, weight_tile[at + 8u]);
            sums = add_products(sums, a.z, weight_tile[at + 16u]);
            sums = add_products(sums, a.w, weight_tile[at + 24u]);
        }
        workgroupBarrier();
    }
    store(row, group.y * 32u + thread.x * 4u, sums);
}
