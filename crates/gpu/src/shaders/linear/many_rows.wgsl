// A workgroup computes 64 × 64 outputs, 16 elements at a time, and each of its threads keeps 8 × 4 of them in registers.

// Two tiles, of x and of the weights, each as [element][16 vectors of 4 rows].
var<workgroup> tiles: array<vec4<Element>, 512>;

// Four rows of four columns.
struct Square { a: Sums, b: Sums, c: Sums, d: Sums }

fn add_to_square(sums: Square, rows: vec4<Element>, w: vec4<Element>) -> Square {
    return Square(
        add_products(sums.a, rows.x, w),
        add_products(sums.b, rows.y, w),
        add_products(sums.c, rows.z, w),
        add_products(sums.d, rows.w, w),
    );
}

fn store_square(row: u32, column: u32, sums: Square) {
    store(row, column, sums.a);
    store(row + 1u, column, sums.b);
    store(row + 2u, column, sums.c);
    store(row + 3u, column, sums.d);
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    // Half the threads load a block of x, and half one of the weights.
    let of_weights = thread >= 64u;
    let place = vec2u(thread / 4u % 16u, thread % 4u);
    let first = select(group.x, group.y, of_weights) * 64u + place.x * 4u;
    let slot = select(0u, 256u, of_weights) + place.y * 64u + place.x;
    let mine = vec2u(thread / 16u * 2u, thread % 16u);

    var upper = Square();
    var lower = Square();
    for (var vector = 0u; vector < depth(); vector += 4u) {
        let loaded = block(of_weights, first, vector + place.y);
        tiles[slot] = loaded[0];
        tiles[slot + 16u] = loaded[1];
        tiles[slot + 32u] = loaded[2];
        tiles[slot + 48u] = loaded[3];
        workgroupBarrier();
        for (var k = 0u; k < 16u; k++) {
            let w = tiles[256u + k * 16u + mine.y];
            upper = add_to_square(upper, tiles[k * 16u + mine.x], w);
            lower = add_to_square(lower, tiles[k * 16u + mine.x + 1u], w);
        }
        workgroupBarrier();
    }
    let corner = group.xy * 64u + mine * 4u;
    store_square(corner.x, corner.y, upper);
    store_square(corner.x + 4u, corner.y, lower);
}
