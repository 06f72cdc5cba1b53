// Arguments: rows, width, then the start and end of each range of rows.

@group(0) @binding(2) var<storage, read> x: array<vec4f>;

fn element(row: u32, column: u32, vectors: u32) -> vec4f {
    var top = vec4f();
    for (var source = arguments[2u + 2u * row]; source < arguments[3u + 2u * row]; source++) {
        top = max(top, x[source * vectors + column]);
    }
    return top;
}
