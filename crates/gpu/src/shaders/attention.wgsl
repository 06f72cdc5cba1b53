// Attention with a running softmax (Milakov and Gimelshein 2018), so that no scores are stored. A thread takes one
// query and one head of HEAD vectors; its neighbours are the next queries, which read the same keys at the same time.
// Arguments: rows, width, then for each query the start and end of its two ranges of keys.

@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(2) var<storage, read> query: array<vec4f>;
@group(0) @binding(3) var<storage, read> key: array<vec4f>;
@group(0) @binding(4) var<storage, read> value: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arguments[0] {
        return;
    }
    let vectors = arguments[1] / 4u;
    let head = id.y * HEAD;
    var q: array<vec4f, HEAD>;
    var mixed: array<vec4f, HEAD>;
    for (var i = 0u; i < HEAD; i++) {
        q[i] = query[id.x * vectors + head + i] * inverseSqrt(f32(HEAD * 4u));
    }
    var top = -1e30;
    var total = 0.0;
    for (var range = 2u + id.x * 4u; range < 6u + id.x * 4u; range += 2u) {
        let end = arguments[range + 1u];
        for (var row = arguments[range]; row < end; row++) {
            let at = row * vectors + head;
            var products = vec4f();
            for (var i = 0u; i < HEAD; i++) {
                products += q[i] * key[at + i];
            }
            let score = dot(products, vec4f(1.0));
            let new_top = max(top, score);
            let fade = exp(max(top - new_top, -80.0));
            let weight = exp(score - new_top);
            for (var i = 0u; i < HEAD; i++) {
                mixed[i] = mixed[i] * fade + value[at + i] * weight;
            }
            total = total * fade + weight;
            top = new_top;
        }
    }
    for (var i = 0u; i < HEAD; i++) {
        out[id.x * vectors + head + i] = mixed[i] / total;
    }
}
