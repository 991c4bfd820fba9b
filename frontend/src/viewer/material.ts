import { DoubleSide, MathUtils, ShaderMaterial, Vector3, type Texture } from "three";
import type { Look } from "../model/view";

const vertexShader = /* glsl */ `
  varying vec2 texel;
  varying vec3 viewNormal;

  void main() {
    texel = uv;
    viewNormal = normalMatrix * normal;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

// Colours are linear. With no light and no tint, the photo's own colours pass through unchanged.
const fragmentShader = /* glsl */ `
  uniform sampler2D photo, provenance;
  uniform bool textured, lit, tinted;
  uniform float plain;
  uniform vec3 light;
  varying vec2 texel;
  varying vec3 viewNormal;

  const float AMBIENT = 0.1, DIFFUSE = 1.1, TINT = 0.6, INSIDE = 0.03;
  const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

  void main() {
    vec3 colour = textured ? texture2D(photo, texel).rgb : vec3(plain);
    vec3 source = texture2D(provenance, texel).rgb;
    // The map fades from white to a full colour as less was seen. Cubing keeps mostly seen skin true.
    float unseen = pow(max(1.0 - min(source.r, min(source.g, source.b)), 0.0), 3.0);
    vec3 tint = source / dot(source, LUMINANCE) * (0.02 + 0.7 * dot(colour, LUMINANCE));
    if (tinted) colour = mix(colour, tint, TINT * unseen);
    if (lit) colour *= AMBIENT + DIFFUSE * max(dot(normalize(viewNormal), light), 0.0);
    gl_FragColor = vec4(gl_FrontFacing ? colour : vec3(INSIDE), 1.0);
    #include <colorspace_fragment>
  }
`;

export class FaceMaterial extends ShaderMaterial {
  constructor(photo: Texture, provenance: Texture) {
    super({ vertexShader, fragmentShader, side: DoubleSide });
    this.uniforms = {
      photo: { value: photo },
      provenance: { value: provenance },
      textured: { value: true },
      lit: { value: false },
      tinted: { value: true },
      plain: { value: 0 },
      light: { value: new Vector3() },
    };
  }

  /** `plain` is the grey of an untextured surface, from 0 to 1. */
  show(look: Look, plain: number): void {
    const textured = look.surface === "textured";
    const polar = MathUtils.degToRad(90 - look.lightElevation);
    const light = new Vector3().setFromSphericalCoords(1, polar, MathUtils.degToRad(look.lightAzimuth));
    const values = { textured, lit: look.relight || !textured, tinted: look.provenance, plain, light };
    for (const [name, value] of Object.entries(values)) this.uniforms[name]!.value = value;
  }
}
