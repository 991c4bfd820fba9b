import { DoubleSide, ShaderMaterial, type Texture } from "three";
import type { Lamp } from "./lamp";

const vertexShader = /* glsl */ `
  uniform mat4 toLamp;
  varying vec2 texel;
  varying vec3 viewNormal, fromLamp;

  // Metres off the surface, which would otherwise shade itself in stripes.
  const float CLEARANCE = 0.002;

  void main() {
    texel = uv;
    fromLamp = (toLamp * vec4(position + CLEARANCE * normal, 1.0)).xyz * 0.5 + 0.5;
    viewNormal = normalMatrix * normal;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }
`;

// Colours are linear. With no light and no tint, the photo's own colours pass through unchanged.
const fragmentShader = /* glsl */ `
  uniform sampler2D photo, provenance, nearestToLamp;
  uniform bool textured, lit, tinted, shadowed;
  uniform float plain;
  uniform vec3 light;
  varying vec2 texel;
  varying vec3 viewNormal, fromLamp;

  const float AMBIENT = 0.1, DIFFUSE = 1.1, TINT = 0.6, INSIDE = 0.03;
  const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);

  float reached() {
    vec2 step = 1.5 / vec2(textureSize(nearestToLamp, 0));
    float taps = 0.0;
    for (float x = -2.0; x <= 2.0; x++)
      for (float y = -2.0; y <= 2.0; y++)
        taps += float(fromLamp.z <= texture2D(nearestToLamp, fromLamp.xy + step * vec2(x, y)).r);
    return taps / 25.0;
  }

  void main() {
    vec3 colour = textured ? texture2D(photo, texel).rgb : vec3(plain);
    vec3 source = texture2D(provenance, texel).rgb;
    // The map fades from white to a full colour as less was seen. Cubing keeps mostly seen skin true.
    float unseen = pow(max(1.0 - min(source.r, min(source.g, source.b)), 0.0), 3.0);
    vec3 tint = source / dot(source, LUMINANCE) * (0.02 + 0.7 * dot(colour, LUMINANCE));
    if (tinted) colour = mix(colour, tint, TINT * unseen);
    float direct = max(dot(normalize(viewNormal), light), 0.0);
    if (shadowed) direct *= reached();
    if (lit) colour *= AMBIENT + DIFFUSE * direct;
    gl_FragColor = vec4(gl_FrontFacing ? colour : vec3(INSIDE), 1.0);
    #include <colorspace_fragment>
  }
`;

interface Finish {
  /** Without one the surface is the grey `plain`, from 0 to 1. */
  photo?: Texture;
  plain: number;
  lit: boolean;
  tinted: boolean;
}

export class FaceMaterial extends ShaderMaterial {
  constructor(provenance: Texture, lamp: Lamp) {
    super({ vertexShader, fragmentShader, side: DoubleSide });
    this.uniforms = { provenance: { value: provenance }, ...lamp.uniforms };
    this.show({ plain: 0, lit: false, tinted: false });
  }

  show({ photo, ...finish }: Finish): void {
    for (const [name, value] of Object.entries({ photo: photo ?? null, textured: !!photo, ...finish }))
      (this.uniforms[name] ??= { value }).value = value;
  }
}
