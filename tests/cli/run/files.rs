//! The files that buffers come from and go to.

use std::fs;
use std::os::unix::fs::symlink;

use super::{answer, folder_with, module, numpy, run};
use crate::support::*;

/// Copies so many bytes from one buffer to another.
const COPY: &str = "ld.param.u64 %d0, [from]; ld.param.u64 %d1, [to]; ld.param.u32 %r0, [count];
    AGAIN: setp.eq.u32 %p0, %r0, 0; @%p0 ret;
    ld.global.u8 %h0, [%d0]; st.global.u8 [%d1], %h0;
    add.u64 %d0, %d0, 1; add.u64 %d1, %d1, 1; sub.u32 %r0, %r0, 1; bra AGAIN;";
const PARAMETERS: &str = ".param .u64 from, .param .u64 to, .param .u32 count";

#[test]
fn every_dtype_reaches_the_kernel_little_endian_and_is_written_back_as_it_came() {
    let folder = folder_with(&module("", PARAMETERS, COPY));
    let arrays = "
record = np.dtype([('é', 'u1'), (('title', 'b'), 'f4', (2,)), ('c', [('世', ml_dtypes.bfloat16)])], align=True)
dtypes = ['?', 'i1', '>u2', '>f8', '>c8', 'g', 'M8[10s]', '>U2', 'S3', record, [('é', 'u2')],
          ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, ml_dtypes.float8_e4m3fn, ml_dtypes.complex32]
arrays = [np.frombuffer(bytes(range(1, 1 + 6 * np.dtype(it).itemsize)), it).reshape(2, 3) for it in dtypes]
arrays += [np.array(1.5), np.zeros((3, 0), 'f4'), np.asfortranarray(np.arange(4).reshape(4, 1))]
";
    let save = "
for i, array in enumerate(arrays):
    np.save(f'a{i}', array)
open('sizes', 'w').write(' '.join(str(it.nbytes) for it in arrays))";
    numpy(folder.path(), &format!("{arrays}{save}"));
    let sizes = fs::read_to_string(folder.path().join("sizes")).unwrap();
    for (index, size) in sizes.split(' ').enumerate() {
        let line = format!("--out out -- a{index}.npy b{index}=zeros:u8:{size} {size}");
        succeeds(&mut run(&folder, &line));
    }
    let compare = "
import ast
def parts(path):
    header, data = open(path, 'rb').read().split(b'\\n', 1)
    text = header[header.index(b'{\\''):].decode('utf-8' if header[6] == 3 else 'latin-1')
    return ast.literal_eval(text), data
for i, array in enumerate(arrays):
    assert parts(f'out/a{i}.npy') == parts(f'a{i}.npy'), i
    little = array.byteswap() if array.dtype.byteorder == '>' else array
    assert np.load(f'out/b{i}.npy').tobytes() == little.tobytes(), i
assert np.load('out/a9.npy').dtype.names == record.names";
    numpy(folder.path(), &format!("{arrays}{compare}"));
}

#[test]
fn an_array_that_a_kernel_cannot_read_is_refused_with_the_cure() {
    let folder = folder_with(&module("", PARAMETERS, COPY));
    let program = "
np.save('fortran', np.ones((2, 3)).T); np.save('objects', np.array([None]))
np.save('records', np.zeros(2, [('a', '>f4')])); np.save('large', np.zeros(2000, 'u1'))
open('short.npy', 'wb').write(open('large.npy', 'rb').read()[:-1]); open('text.npy', 'w').write('1, 2, 3, 4')";
    numpy(folder.path(), program);
    for (line, words) in [
        ("-- fortran.npy", "ascontiguousarray"),
        ("-- objects.npy", "Python objects"),
        ("-- records.npy", "big-endian field"),
        ("-- short.npy", "cut short"),
        ("-- text.npy", "not a .npy file"),
        ("--max-memory 1K -- large.npy", "--max-memory raises"),
    ] {
        assert_has(&fails(&mut run(&folder, &format!("{line} 0 0"))), &[words]);
    }
}

#[test]
fn no_result_replaces_an_input_or_another_result() {
    let folder = folder_with(&module("", PARAMETERS, COPY));
    let at = |name: &str| folder.path().join(name);
    for (out, value) in [("a", "1,2,3,4"), ("b", "5,6,7,8")] {
        let line = format!("--out {out} -- x=buffer:u8:{value} 0 0");
        succeeds(&mut run(&folder, &line));
    }
    symlink("a", at("link")).unwrap();
    fs::create_dir(at("links")).unwrap();
    symlink("../a/x.npy", at("links/y.npy")).unwrap();
    let before = files_in(folder.path());
    for (line, words) in [
        ("--out a -- a/x.npy a/x.npy+2 2", "would change the input"),
        ("--out link -- a/x.npy 0 0", "would change the input"),
        ("--out a/new/.. -- a/x.npy 0 0", "would change the input"),
        ("--out links -- a/x.npy y=zeros:u8:1 1", "change the input"),
        ("--out a -- buffer:bytes:a/x.npy x=b/x.npy 1", "the input"),
        ("--out c -- a/x.npy b/x.npy 4", "other=FILE.npy"),
        ("--out k.ptx -- a/x.npy 0 0", "needs a folder"),
    ] {
        assert_has(&fails(&mut run(&folder, line)), &[words]);
    }
    assert_eq!(files_in(folder.path()), before);

    let buffers = |line: &str| {
        let all = answer(&folder, line)["buffers"].take();
        let short = |it: &serde_json::Value| format!("{} {}", it["name"], it["values"]);
        itertools::join(all.as_array().unwrap().iter().map(short), " ")
    };
    assert_eq!(buffers("-- a/x.npy link/x.npy+2 2"), r#""x.npy" [1,2]"#);
    assert_eq!(
        buffers("-- a/x.npy b/x.npy 1"),
        r#""x.npy" [1,2,3,4] "./b/x.npy" [1,6,7,8]"#
    );
    succeeds(&mut run(&folder, "--out c/d -- a/x.npy y=b/x.npy 4"));
    assert_eq!(fs::read(at("c/d/y.npy")).unwrap(), before["a/x.npy"]);
}
