// Rounds a row of `floats` to 8 bits, with a workgroup of 64. Its words in `rounded` are followed by four more, the first
// of which is its scale. Each thread reads only every 64th vector from its own on.

var<workgroup> peaks: array<f32, 64>;

fn round_row(row: u32, thread: u32) {
    let vectors = arguments[1] / 4u;
    var own = vec4f();
    for (var i = thread; i < vectors; i += 64u) {
        own = max(own, abs(floats[row * vectors + i]));
    }
    peaks[thread] = max(max(own.x, own.y), max(own.z, own.w));
    workgroupBarrier();
    var peak = 1e-30;
    for (var i = 0u; i < 64u; i++) {
        peak = max(peak, peaks[i]);
    }
    let start = row * (vectors + 4u);
    for (var i = thread; i < vectors; i += 64u) {
        rounded[start + i] = pack4xI8(vec4i(round(floats[row * vectors + i] * (127.0 / peak))));
    }
    if thread == 0u {
        rounded[start + vectors] = bitcast<u32>(peak / 127.0);
    }
}
