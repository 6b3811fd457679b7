//! A manual of an invented instruction set, in the markup of the real one.

pub const STIR: &str = "stir{.fast}.type d, a, b;\n.type = { .u32, .f32 };";

fn section(anchor: &str, number: &str, title: &str, body: &str) -> String {
    format!(
        "<section id=\"{anchor}\"><h3><span class=\"section-number\">{number}. </span>{title}\
         <a class=\"headerlink\" href=\"#{anchor}\">¶</a></h3>\n{body}</section>\n"
    )
}

fn entry(syntax_rubric: &str, syntax: &str, ptx_notes: &str, target_notes: &str) -> String {
    format!(
        "<p class=\"rubric\">{syntax_rubric}</p><div class=\"highlight\"><pre>{syntax}\n</pre></div>\
         <p class=\"rubric\">PTX ISA Notes</p>{ptx_notes}<p class=\"rubric\">Target ISA Notes</p>{target_notes}"
    )
}

/// The manual of `version`, with `stir` as the Syntax of its first instruction.
pub fn page(version: &str, stir: &str) -> String {
    let stir = entry(
        "Syntax",
        stir,
        "<p>Introduced in PTX ISA version 7.0.</p><p><code>.fast</code> introduced in PTX ISA version 9.0.</p>",
        "<p>Requires <code>sm_80</code> or higher.</p>\
         <p><code>stir.f32</code> is supported on following architectures:</p>\
         <ul><li><p><code>sm_100f</code> or higher in the same family</p></li></ul>",
    );
    let whisk = entry(
        "Syntax",
        "whisk.b32 d[|p], a;",
        "<p>Introduced in PTX ISA version 6.0.</p>",
        "<p><code>whisk</code> is not supported on <code>sm_80</code> or higher starting PTX ISA version 9.0.</p>",
    );
    let kitchen = section(
        "kitchen-stir",
        "9.7.1.1",
        "Kitchen Instructions: <code>stir</code>",
        &stir,
    ) + &section(
        "kitchen-whisk",
        "9.7.1.2",
        "Kitchen Instructions: <code>whisk</code> (deprecated)",
        &whisk,
    );
    let oven = entry(
        "Syntax (predefined)",
        ".sreg .u32 %oven&lt;2&gt;;",
        "<p>Introduced in PTX ISA version 7.0.</p>",
        "",
    );
    let target = entry(
        "Syntax",
        "string = { sm_70, sm_80, sm_100, sm_100f, sm_100a, sm_103, sm_103f }",
        "",
        "",
    );
    let history = format!(
        "<table><tr><th>PTX ISA Version</th><th>CUDA Release</th><th>Supported Targets</th></tr>\
         <tr><td>PTX ISA 6.0</td><td>CUDA 9.0</td><td>sm_70</td></tr>\
         <tr><td rowspan=2>PTX ISA 7.0</td><td>CUDA 11.0</td><td>sm_{{70,80}}</td></tr><tr><td>CUDA 11.1</td></tr>\
         <tr><td>PTX ISA 8.8</td><td>CUDA 12.9</td><td>sm_{{100,100f,100a}}, sm_{{103,103f}}</td></tr>\
         <tr><td>PTX ISA 9.0</td><td>CUDA 13.0</td><td></td></tr>\
         <tr><td>PTX ISA {version}</td><td>CUDA 13.1</td><td></td></tr></table>"
    );
    [
        format!("<!DOCTYPE html>\n<html><head><title>Recipes — PTX ISA {version} documentation</title></head>\n<body>"),
        section("instructions", "9.7", "Instructions", &section("kitchen", "9.7.1", "Kitchen Instructions", &kitchen)),
        section(
            "special-registers",
            "10",
            "Special Registers",
            &section("oven", "10.1", "Registers: <code>%oven</code>", &oven),
        ),
        section(
            "directives",
            "11",
            "Directives",
            &section("target", "11.1", "Directives: <code>.target</code>", &target),
        ),
        section("release-notes", "13", "Release Notes", &history),
        "</body>\n</html>\n".to_owned(),
    ]
    .concat()
}
