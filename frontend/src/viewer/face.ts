import { Group, Mesh, type MeshBasicMaterial, type Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Look } from "../model/view";
import { FaceMaterial } from "./material";

const CLAY = 0.45;
const WIRE = 0.7;
const UNDER_WIRE = 0.01;
const ANISOTROPY = 8;

/** The recovered face: its surface, and a wireframe that the surface hides where it is behind. */
export class Face extends Group {
  private readonly skin: FaceMaterial;
  private readonly wire: FaceMaterial;

  static async load(address: string): Promise<Face> {
    const { scene, parser } = await new GLTFLoader().loadAsync(address);
    const [photo, provenance] = (await parser.getDependencies("material")) as MeshBasicMaterial[];
    const mesh = scene.getObjectByProperty("isMesh", true) as Mesh | undefined;
    if (!mesh || !photo?.map || !provenance?.map) throw new Error("it lacks its texture or provenance map");
    return new Face(mesh, photo.map, provenance.map);
  }

  private constructor({ geometry }: Mesh, photo: Texture, provenance: Texture) {
    super();
    photo.anisotropy = ANISOTROPY;
    this.skin = new FaceMaterial(photo, provenance);
    this.skin.setValues({ polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 });
    this.wire = new FaceMaterial(photo, provenance);
    this.wire.wireframe = true;
    this.add(new Mesh(geometry, this.skin), new Mesh(geometry, this.wire));
  }

  show(look: Look): void {
    this.wire.visible = look.surface === "wireframe";
    this.wire.show(look, WIRE);
    this.skin.show(look, this.wire.visible ? UNDER_WIRE : CLAY);
  }
}
