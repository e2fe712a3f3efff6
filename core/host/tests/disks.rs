use std::path::PathBuf;

use orrery_host::{Disk, Overlay};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use tempfile::TempDir;

fn image(bytes: &[u8]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("image");
    std::fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn contents(disk: &Disk) -> Vec<u8> {
    let mut bytes = vec![1; disk.size() as usize];
    disk.read(0, &mut bytes).unwrap();
    bytes
}

#[test]
fn each_copy_of_an_overlay_keeps_its_own_moment_and_can_be_committed() {
    let mut random = SmallRng::seed_from_u64(1);
    let mut model: Vec<u8> =
        (0..50_001).map(|offset| if offset < 20_000 { 0 } else { random.random() }).collect();
    let (_folder, path) = image(&model);
    model.resize(50_176, 0);
    let (disk, mut moments) = (Disk::open(&path, false).unwrap(), Vec::new());
    for _ in 0..200 {
        moments.push((disk.overlay(), model.clone()));
        let start = 512 * random.random_range(0..98);
        let written = &mut model[start..50_176.min(start + 512 * random.random_range(0..20))];
        written.fill(random.random_range(0..3));
        disk.write(start as u64, written).unwrap();
    }
    for (overlay, expected) in &moments {
        disk.set_overlay(overlay.clone());
        assert!(contents(&disk) == *expected);
    }
    drop(disk);
    let (disk, (overlay, expected)) = (Disk::open(&path, true).unwrap(), moments.pop().unwrap());
    disk.set_overlay(overlay);
    disk.commit().unwrap();
    assert!(disk.overlay().blocks().count() == 0 && std::fs::read(&path).unwrap() == expected);
}

#[test]
fn an_overlay_takes_room_only_for_what_is_new() {
    let (_folder, path) = image(&[0; 64 << 10]);
    let disk = Disk::open(&path, false).unwrap();
    let blocks_beyond = |other: &Overlay| disk.overlay().size_beyond(other) / 4096;
    disk.write(0, &[0; 64 << 10]).and(disk.write(8192, &[1; 40 << 10])).unwrap();
    let earlier = disk.overlay();
    disk.write(8192, &[2; 512]).unwrap();
    assert_eq!([blocks_beyond(&Overlay::default()), blocks_beyond(&earlier)], [10, 1]);
    disk.discard(8192 + 512, 16 << 10);
    assert_eq!(Vec::from_iter(disk.overlay().blocks().map(|(number, _)| number)), [2, 6, 7, 8, 9, 10, 11]);
}

#[test]
fn a_hash_is_of_the_contents_whether_or_not_they_have_holes() {
    let mut bytes = vec![0; 1 << 20];
    bytes[700_000] = 1;
    let ((_dense, dense), (_sparse, sparse)) = (image(&bytes), image(&[0]));
    std::fs::File::options().write(true).open(&sparse).unwrap().set_len(1 << 20).unwrap();
    let (dense, sparse) = (Disk::open(&dense, false).unwrap(), Disk::open(&sparse, true).unwrap());
    assert_ne!(dense.image_hash().unwrap(), sparse.image_hash().unwrap());
    sparse.write(700_000, &[1]).unwrap();
    assert_eq!(dense.image_hash().unwrap(), sparse.image_hash().unwrap());
}

#[test]
fn an_image_is_shared_only_by_readers() {
    let (_folder, path) = image(&[0; 512]);
    for (first, second) in [(false, false), (false, true), (true, false), (true, true)] {
        let _held = Disk::open(&path, first).unwrap();
        assert_eq!(Disk::open(&path, second).is_ok(), !first && !second);
    }
}
