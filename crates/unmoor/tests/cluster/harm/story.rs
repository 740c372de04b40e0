//! One seed's deeds, each done on both clusters, and the files that its applications write.

use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result};
use futures::future::try_join_all;

use super::choice::Deed::{self, *};
use super::choice::{DEEDS, OPENINGS, is_in_step, targets};
use super::deeds::{Details, Doer, is_admitted};
use super::objects::*;
use super::rest::unrest;
use super::scene::{CLAIM, Scene, VOLUME};
use super::side::Side;

/// Each pair has the cluster without unmoor first.
pub struct Story<'a> {
    pub seed: u64,
    pub sides: [&'a Side; 2],
    pub scenes: [Scene; 2],
    /// Each file holds its own name.
    pub files: Vec<[PathBuf; 2]>,
    /// The folders of owners that opted in and were deleted for good, without unmoor.
    pub given_up: Vec<PathBuf>,
    /// The volumes that were bound again when only unmoor still had them.
    pub rescued: Vec<String>,
    pub done: Vec<Deed>,
    pub told: Vec<String>,
    /// Why it broke off.
    pub trouble: Option<anyhow::Error>,
    dice: fastrand::Rng,
    time: &'static str,
    home: String,
    /// Deletes that unmoor refused, and that are tried again while its operator runs.
    refused: RefCell<Vec<Value>>,
}

impl<'a> Story<'a> {
    pub fn new(seed: u64, sides: [&'a Side; 2]) -> Story<'a> {
        let mut dice = fastrand::Rng::with_seed(seed);
        let time = TIMES[usize::from(dice.u8(..3) > 0)];
        Story {
            seed,
            sides,
            scenes: Default::default(),
            files: Vec::new(),
            given_up: Vec::new(),
            rescued: Vec::new(),
            done: Vec::new(),
            told: vec![format!("the trash keeps for {time}")],
            trouble: None,
            dice,
            time,
            home: String::new(),
            refused: RefCell::default(),
        }
    }

    pub async fn go_on(&mut self, deeds: Range<usize>) {
        let state = if self.sides[1].operator_is_down() { "is down" } else { "runs" };
        self.told.push(format!("the operator {state}"));
        let count = self.dice.usize(deeds);
        self.unless_broken(async |story| {
            story.rest().await?;
            for _ in 0..count {
                story.move_in().await?;
                let (deed, target) = story.choose();
                story.play(deed, &target).await?;
            }
            Ok(())
        })
        .await;
    }

    /// Ends every wait.
    pub async fn end(&mut self) {
        self.unless_broken(async |story| {
            for claim in targets(LetGo, &story.scenes, &story.home) {
                story.play(LetGo, &claim).await?;
            }
            story.play(WaitAnHour, &namespace(&story.home)).await
        })
        .await;
    }

    async fn unless_broken(&mut self, steps: impl AsyncFnOnce(&mut Self) -> Result<()>) {
        if self.trouble.is_none() {
            self.trouble = steps(self).await.err();
        }
    }

    async fn move_in(&mut self) -> Result<()> {
        if !self.scenes[0].has_live(&namespace(&self.home)) {
            self.home = format!("s{}-{}", self.seed, self.done.len());
            self.create(&namespace(&self.home)).await?;
        }
        Ok(())
    }

    fn choose(&mut self) -> (Deed, Value) {
        let is_empty = self.scenes[1].all(VOLUME).next().is_none();
        let deeds = if is_empty { &DEEDS[..OPENINGS] } else { &DEEDS };
        let lots = Vec::from_iter(deeds.iter().flat_map(|&(deed, weight)| std::iter::repeat_n(deed, weight)));
        loop {
            let deed = lots[self.dice.usize(..lots.len())];
            if let Some(target) = self.dice.choice(targets(deed, &self.scenes, &self.home)) {
                return (deed, target);
            }
        }
    }

    async fn play(&mut self, deed: Deed, target: &Value) -> Result<()> {
        let root = self.sides[1].root();
        let place = self.scenes[1].find(target).map(|found| folder(found, root)).unwrap_or_default();
        let details = Details {
            home: self.home.clone(),
            name: format!("n{}", self.done.len()),
            time: self.time,
            dice: self.dice.fork(),
            folder: place.strip_prefix(root).unwrap_or(&place).display().to_string(),
        };
        self.told.push(format!("{}: {deed:?} {}", details.name, name(target)));
        self.done.push(deed);
        if deed == (CopyFromBackup { is_drill: true }) {
            self.write(self.sides.map(|side| side.root().join(details.volume())))?;
        }
        let before = std::mem::take(&mut self.scenes);
        for (side, scene) in self.sides.into_iter().zip(&before) {
            let mut doer = Doer { side, scene, details: details.clone(), refused: Vec::new() };
            doer.perform(deed, target).await?;
            self.refused.get_mut().append(&mut doer.refused);
        }
        self.rest().await?;

        let old = before[0].find(target);
        let is_back = match (deed, old) {
            (ReplaceClaim | ReplaceOwner, Some(old)) => self.make_again(old).await?,
            _ => false,
        };
        match (deed, old) {
            (Rebind, None) => self.rescued.push(name(target).to_owned()),
            (DeleteOwner("Background" | "Foreground") | ReplaceOwner, Some(owner))
                if !is_back && owner["metadata"]["labels"][OPT_IN] == "true" =>
            {
                let volume = before[0].find(&claim_of(owner)).and_then(|claim| before[0].volume_of(claim));
                self.given_up.extend(volume.map(|volume| folder(volume, self.sides[0].root())));
            }
            _ => {}
        }
        self.fill_new_claims(&before[0])
    }

    /// The second half of a replace, which waits until the old object has gone.
    async fn make_again(&mut self, old: &Value) -> Result<bool> {
        let is_in_the_way = |scene: &Scene| {
            scene.find(old).is_some() || scene.find(&claim_of(old)).is_some_and(|claim| !is_live(claim))
        };
        if self.scenes.iter().any(is_in_the_way) || !is_in_step(&self.scenes) {
            return Ok(false);
        }
        let new = if old["kind"] == CLAIM {
            new_claim(namespace_of(old), name(old), text(&old["spec"]["storageClassName"]))
        } else {
            with(from_backup(old.clone()), json!({"metadata": {"finalizers": []}}))
        };
        self.told.push(format!("{} is made again", name(old)));
        self.create(&new).await?;
        self.rest().await.map(|()| true)
    }

    async fn create(&self, object: &Value) -> Result<()> {
        Ok(try_join_all(self.sides.map(|side| side.admin.create(object))).await.map(drop)?)
    }

    fn fill_new_claims(&mut self, before: &Scene) -> Result<()> {
        let folders = |claim: &Value| {
            let [plain, unmoor] = [0, 1].map(|side| {
                let scene = &self.scenes[side];
                Some(folder(scene.volume_of(scene.find(claim)?)?, self.sides[side].root()))
            });
            // Nothing can be written to a disk that is gone.
            Some([plain.filter(|folder| folder.exists())?, unmoor?])
        };
        let new = self.scenes[0].all(CLAIM).filter(|claim| before.follow(&claim["metadata"]).is_none());
        Vec::from_iter(new.filter_map(folders)).into_iter().try_for_each(|folders| self.write(folders))
    }

    fn write(&mut self, folders: [PathBuf; 2]) -> Result<()> {
        let name = format!("file-{}", self.files.len());
        for folder in &folders {
            std::fs::create_dir_all(folder)?;
            std::fs::write(folder.join(&name), &name)?;
        }
        self.told.push(format!("{name} is written"));
        self.files.push(folders.map(|folder| folder.join(&name)));
        Ok(())
    }

    async fn rest(&mut self) -> Result<()> {
        let (plain, unmoor) = tokio::try_join!(self.rest_of(self.sides[0]), self.rest_of(self.sides[1]))?;
        self.scenes = [plain, unmoor];
        Ok(())
    }

    async fn rest_of(&self, side: &Side) -> Result<Scene> {
        let (story, busy) = (format!("s{}", self.seed), RefCell::new(Value::Null));
        let at_rest = || async {
            if side.has_unmoor() && !side.operator_is_down() {
                for object in self.refused.take() {
                    if !is_admitted(side.admin.delete(&object).await)? {
                        self.refused.borrow_mut().push(object);
                    }
                }
                if let Some(object) = self.refused.borrow().first() {
                    busy.replace(object.clone());
                    return Ok(None);
                }
            }
            let scene = side.look(&story).await?;
            busy.replace(unrest(&scene, side).cloned().unwrap_or_default());
            Ok(busy.borrow().is_null().then_some(scene))
        };
        let which = if side.has_unmoor() { "with" } else { "without" };
        let rested = eventually(&format!("the cluster {which} unmoor to come to rest"), at_rest).await;
        rested.with_context(|| busy.take())
    }
}
