cbuffer Object : register(b0) { float4x4 mvp; float3 tint; float gain; };
float4 loose;
Texture2D albedo : register(t0);
Texture2D mask : register(t1);
SamplerState smooth_sampler : register(s0);

struct Made { float4 at : SV_Position; float3 normal : NORMAL; float2 uv : TEXCOORD0; };

Made VSMain(float3 position : POSITION, float2 uv : TEXCOORD0) {
    Made made;
    made.at = mul(mvp, float4(position, 1));
    made.normal = position;
    made.uv = uv;
    return made;
}

float4 PSMain(float2 coordinates : TEXCOORD) : SV_Target {
    return albedo.Sample(smooth_sampler, coordinates) * loose * gain + mask.Load(int3(0, 0, 0));
}
