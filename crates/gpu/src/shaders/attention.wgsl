// Attention with a running softmax (Milakov and Gimelshein 2018), so that no scores are stored. A workgroup takes one head
// of HEAD vectors, and up to QUERIES queries that share some keys. It reads those once, through workgroup memory.
// Arguments: rows, width, for each query the start and end of its own keys, then for each workgroup those of its queries
// and of its shared keys.

@group(0) @binding(1) var<storage, read_write> out: array<vec4f>;
@group(0) @binding(2) var<storage, read> query: array<vec4f>;
@group(0) @binding(3) var<storage, read> key: array<vec4f>;
@group(0) @binding(4) var<storage, read> value: array<vec4f>;

alias Head = array<vec4f, HEAD>;
// The keys in a tile. Both tiles together take about 8 KB.
const KEYS = max(256u / HEAD, 1u);
var<workgroup> key_tile: array<Head, KEYS>;
var<workgroup> value_tile: array<Head, KEYS>;

var<private> q: Head;
var<private> mixed: Head;
var<private> top: f32 = -1e30;
var<private> total: f32;

fn attend(k: Head, v: Head) {
    var products = vec4f();
    for (var i = 0u; i < HEAD; i++) {
        products += q[i] * k[i];
    }
    let score = dot(products, vec4f(1.0));
    let new_top = max(top, score);
    let fade = exp(max(top - new_top, -80.0));
    let weight = exp(score - new_top);
    for (var i = 0u; i < HEAD; i++) {
        mixed[i] = mixed[i] * fade + v[i] * weight;
    }
    total = total * fade + weight;
    top = new_top;
}

@compute @workgroup_size(QUERIES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let vectors = arguments[1] / 4u;
    let head = group.y * HEAD;
    let bounds = 2u + arguments[0] * 2u + group.x * 4u;
    // Spare threads help to load, and store nothing.
    let is_spare = arguments[bounds] + thread >= arguments[bounds + 1u];
    let row = arguments[bounds] + select(thread, 0u, is_spare);
    for (var i = 0u; i < HEAD; i++) {
        q[i] = query[row * vectors + head + i] * inverseSqrt(f32(HEAD * 4u));
    }
    let end = arguments[bounds + 3u];
    for (var first = arguments[bounds + 2u]; first < end; first += KEYS) {
        let count = min(KEYS, end - first);
        for (var i = thread; i < count * HEAD; i += QUERIES) {
            let at = (first + i / HEAD) * vectors + head + i % HEAD;
            key_tile[i / HEAD][i % HEAD] = key[at];
            value_tile[i / HEAD][i % HEAD] = value[at];
        }
        workgroupBarrier();
        for (var i = 0u; i < count; i++) {
            attend(key_tile[i], value_tile[i]);
        }
        workgroupBarrier();
    }
    if is_spare {
        return;
    }
    for (var own = arguments[2u + row * 2u]; own < arguments[3u + row * 2u]; own++) {
        var k: Head;
        var v: Head;
        for (var i = 0u; i < HEAD; i++) {
            k[i] = key[own * vectors + head + i];
            v[i] = value[own * vectors + head + i];
        }
        attend(k, v);
    }
    for (var i = 0u; i < HEAD; i++) {
        out[row * vectors + head + i] = mixed[i] / total;
    }
}
