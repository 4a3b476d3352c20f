//! The larger programs. The sizes are 1, primes, and those at the edge of a tile or a level.

use std::fs;

use image::{Rgb, RgbImage};
use tempfile::tempdir;

use crate::{assert_contains, assert_prints, assert_refuses, example, output};

#[test]
fn matmul_is_right_and_proved() {
    for sizes in [
        "-m 1 -k 1 -n 1",
        "-m 131 -k 37 -n 257",
        "-m 64 -k 16 -n 128",
    ] {
        assert_prints(&format!("matmul {sizes}"), ": proved\n");
    }
}

#[test]
fn reduce_is_right_and_proved() {
    for len in [2, 1024, 100_003] {
        assert_prints(
            &format!("reduce --len {len}"),
            &format!("{len} values: proved\n"),
        );
    }
}

#[test]
fn group_by() {
    for (rows, shops) in [(1, 1), (100_003, 997)] {
        assert_prints(
            &format!("group_by --rows {rows} --shops {shops}"),
            &format!("{rows} rows in"),
        );
    }
}

#[test]
fn conjugate_gradient() {
    for side in [1, 97] {
        assert_prints(&format!("conjugate_gradient --side {side}"), "converged in");
    }
}

#[test]
fn shortest_paths_is_right_and_proved() {
    for nodes in [1, 64, 211] {
        assert_prints(
            &format!("shortest_paths --nodes {nodes}"),
            "proved, proved, proved\n",
        );
    }
}

#[test]
fn the_kernels_of_shortest_paths_are_proved_free_of_races() -> clasp::Result<()> {
    let gpu = clasp::Queue::new()?;
    let source = include_str!("../../shortest_paths/shortest_paths.cl");
    let program = clasp::Program::from_source(&gpu, source)?;
    let mut distances = gpu.zeros::<clasp::Uint4>(256 * 64)?;
    for (name, grid) in [
        ("relax_pivot", [16, 16]),
        ("relax_cross", [64, 32]),
        ("relax_rest", [64, 64]),
    ] {
        let call = program.kernel(name)?.arg("distances", &mut distances);
        let races = call.arg("tiles", 4).arg("pivot", 1).races(&gpu, grid)?;
        assert!(races.is_absent(), "{name}");
    }
    Ok(())
}

#[test]
fn shortest_paths_reads_an_edge_list() {
    let folder = tempdir().unwrap();
    let on = |text: &str| {
        fs::write(folder.path().join("edges"), text).unwrap();
        let mut command = example("shortest_paths edges");
        command.current_dir(&folder);
        command
    };
    let text = output(&mut on(
        "# from to weight\n0 1 5\r\n\n1 70 # weighs 1\n0 70 9\n0 1 7\n70 70 3",
    ));
    assert_contains(&text, "3 pairs are joined, the furthest by 6");

    for saved in ["\u{feff}0 1 5\n1 2", "0 1 5 # first\r1 2\r"] {
        let text = output(&mut on(saved));
        assert_contains(&text, "3 pairs are joined, the furthest by 6");
    }

    assert_refuses(&mut on("0 1\n1 2 -4"), "line 2: `1 2 -4`");
    assert_refuses(&mut on("0 4000000000"), "nodes fit");
    assert_refuses(
        &mut on("0 1 2000000000\n1 2 2000000000"),
        "scale the weights down",
    );
    assert_refuses(&mut on(""), "no edges");
}

#[test]
fn nbody() {
    for bodies in [1, 521] {
        assert_prints(
            &format!("nbody --steps 2 --bodies {bodies}"),
            "of the measured peak",
        );
    }
}

#[test]
fn blur_softens_an_edge_in_a_png_or_jpeg() {
    let folder = tempdir().unwrap();
    for (name, height) in [("in.png", 1), ("in.jpg", 13)] {
        let halves = RgbImage::from_fn(31, height, |x, _| Rgb([if x < 16 { 0 } else { 255 }; 3]));
        halves.save(folder.path().join(name)).unwrap();
        output(example(&format!("blur {name} --sigma 2")).current_dir(&folder));

        let blurred = image::open(folder.path().join("blur.png"))
            .unwrap()
            .into_luma8();
        assert_eq!(blurred.dimensions(), (31, height));
        let greys = [0, 15, 16, 30].map(|x| blurred.get_pixel(x, 0)[0]);
        assert!(
            matches!(greys, [0..5, 90..115, 140..165, 250..=255]),
            "{greys:?}"
        );
    }
    assert_refuses(
        example("blur missing.png").current_dir(&folder),
        "cannot read missing.png",
    );
}

#[test]
fn mandelbrot_draws_on_every_device() {
    let folder = tempdir().unwrap();
    let devices = clasp::Device::all().unwrap();
    // Told so below, PoCL offers a second device.
    let has_pocl = devices
        .iter()
        .any(|device| device.info().platform.starts_with("Portable"));
    for (width, height) in [(1, 1), (101, 131)] {
        let mut command = example(&format!("mandelbrot --width {width} --height {height}"));
        let text = output(
            command
                .current_dir(&folder)
                .env("POCL_DEVICES", "pthread pthread"),
        );
        assert_eq!(
            text.matches(" bands on ").count(),
            devices.len() + usize::from(has_pocl),
            "{text}"
        );

        let picture = image::open(folder.path().join("mandelbrot.png"))
            .unwrap()
            .into_rgb8();
        assert_eq!(picture.dimensions(), (width, height));
        assert_ne!(
            picture[(0, 0)],
            Rgb([0; 3]),
            "the corner is outside the set"
        );
    }
}

#[test]
fn streaming() {
    assert_prints("streaming --chunks 1 --len 1", "1 chunks on");
    assert_prints("streaming --chunks 7 --len 1009 --lanes 3", "7 chunks on");
}

#[cfg(feature = "mpi")]
#[test]
fn heat_on_several_ranks_equals_one() {
    for (ranks, sizes) in [
        ("2", "--width 37 --height 23"),
        ("3", "--width 1 --height 3"),
    ] {
        let mut mpirun = std::process::Command::new("mpirun");
        // Shared memory only, so that no network is needed. CI has two cores and runs as root.
        mpirun.args([
            "--oversubscribe",
            "--allow-run-as-root",
            "--mca",
            "btl",
            "self,vader",
            "-n",
            ranks,
        ]);
        mpirun
            .arg(crate::binary("heat"))
            .args(sizes.split(' '))
            .args(["--steps", "9"]);
        assert_contains(&output(&mut mpirun), &format!("{ranks} ranks equal one"));
    }
}

#[test]
fn a_size_of_zero_is_refused() {
    assert_refuses(&mut example("matmul -m 0"), "a whole number from 1");
}
