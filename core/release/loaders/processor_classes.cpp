#include "core/release/loaders/processor_classes.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline release {
namespace {

// Each class's stem, and after a colon the model types that get it.
constexpr std::string_view image_classes =
    "Aria:aria Beit:beit,data2vec-vision Bit:bit,dinov2,focalnet,hiera,pixio Blip:blip,blip-2,instructblip "
    "BridgeTower:bridgetower CHMv2:chmv2 "
    "CLIP:clip,aimv2,aimv2_vision_model,altclip,florence2,git,groupvit,kosmos-2,metaclip_2,mlcd,vipllava,xclip "
    "Chameleon:chameleon ChineseCLIP:chinese_clip Cohere2Vision:cohere2_vision CohereCompass:cohere_compass "
    "ConditionalDetr:conditional_detr ConvNext:convnext,convnextv2,cvt,regnet,resnet Cosmos3Edge:cosmos3_edge "
    "DINOv3ViT:dinov3_vit DPT:dpt,depth_anything DeepseekOcr2:deepseek_ocr2 DeepseekVL:deepseek_vl "
    "DeepseekVLHybrid:deepseek_vl_hybrid DeformableDetr:deformable_detr,lw_detr DeiT:deit DepthPro:depth_pro "
    "Detr:detr,omdet-turbo,table-transformer Donut:donut-swin EfficientLoFTR:efficientloftr "
    "EfficientNet:efficientnet,align Emu3:emu3 Eomt:eomt,eomt_dinov3 Ernie4_5_VLMoe:ernie4_5_vl_moe Ernie4_5_VL_Moe "
    "Flava:flava Fuyu:fuyu GLPN:glpn Gemma3:gemma3,shieldgemma2,t5gemma2,t5gemma2_encoder Gemma4:gemma4 "
    "Gemma4Unified:gemma4_unified Glm46V:glm46v Glm4v:glm4v Glm5Next:glm5_next GlmImage:glm_image Glmga:glmga "
    "GotOcr2:got_ocr2,aya_vision,internvl,qianfan_ocr GroundingDino:grounding-dino,mm-grounding-dino "
    "HunYuanVL:hunyuan_vl Idefics:idefics Idefics2:idefics2 Idefics3:idefics3 ImageGPT:imagegpt "
    "Inkling:inkling_mm_model Janus:janus Kimi_K25:kimi_k25 Kosmos2_5:kosmos-2.5 LayoutLMv2:layoutlmv2,layoutxlm "
    "LayoutLMv3:layoutlmv3,udop Levit:levit Lfm2Vl:lfm2_vl LightGlue:lightglue Llama4:llama4 Llava:llava "
    "LlavaNext:llava_next,granite4_vision,llava_next_video LlavaOnevision:llava_onevision Mask2Former:mask2former "
    "MaskFormer:maskformer MiniCPMV4_6:minicpmv4_6 MiniMaxM3VL:minimax_m3_vl Mllama:mllama MobileNetV1:mobilenet_v1 "
    "MobileNetV2:mobilenet_v2 MobileViT:mobilevit,mobilevitv2 MuseGlimmer:muse_glimmer NeoMME:neomme Nougat:nougat "
    "OneFormer:oneformer Ovis2:ovis2 OwlViT:owlvit Owlv2:owlv2 PI0:pi0 PPChart2Table:pp_chart2table "
    "PPDocLayoutV2:pp_doclayout_v2 PPDocLayoutV3:pp_doclayout_v3 PPFormulaNet:pp_formulanet PPLCNet:pp_lcnet "
    "PPOCRV5ServerDet:pp_ocrv5_server_det,pp_ocrv5_mobile_det,pp_ocrv6_medium_det,pp_ocrv6_small_det "
    "PPOCRV5ServerRec:pp_ocrv5_server_rec,pp_ocrv5_mobile_rec PPOCRV6SmallRec:pp_ocrv6_small_rec,pp_ocrv6_tiny_rec "
    "PaddleOCRVL:paddleocr_vl Perceiver:perceiver PerceptionLM:perception_lm Phi4Multimodal:phi4_multimodal "
    "Pix2Struct:pix2struct Pixtral:pixtral,lighton_ocr,mistral3 PoolFormer:poolformer "
    "PromptDepthAnything:prompt_depth_anything Pvt:pvt,pvt_v2 "
    "Qwen2VL:qwen2_vl,colqwen2,cosmos3_omni,exaone4_5,qwen2_5_omni,qwen2_5_vl,qwen3_5,qwen3_5_moe,qwen3_omni_moe,"
    "qwen3_vl,qwen4_exp "
    "RTDetr:rt_detr,deimv2 RfDetr:rf_detr SLANeXt:slanext,slanet Sam:sam,sam_hq Sam2:sam2,edgetam,sam2_video "
    "Sam3:sam3,sam3_lite_text,sam3_tracker,sam3_tracker_video,sam3_video Sapiens2:sapiens2 SegGpt:seggpt "
    "Segformer:segformer,upernet Siglip:siglip,colpali,gemma3n,paligemma Siglip2:siglip2 SmolVLM:smolvlm "
    "Step3p7:step3p7 SuperGlue:superglue SuperPoint:superpoint Swin2SR:swin2sr TextNet:textnet "
    "TimmWrapper:timm_wrapper Tipsv2:tipsv2 Tipsv2Dpt:tipsv2_dpt Tvp:tvp UVDoc:uvdoc "
    "ViT:vit,clipseg,dinat,ijepa,mgp-str,swiftformer,swin,swinv2,trocr,vit_mae,vit_msn VideoLlama3:video_llama_3 "
    "VideoLlava:video_llava VideoMAE:videomae,timesformer Vilt:vilt VitMatte:vitmatte VitPose:vitpose Vivit:vivit "
    "Yolos:yolos ZoeDepth:zoedepth ";
constexpr std::string_view video_classes =
    "CohereCompass:cohere_compass Cosmos3Edge:cosmos3_edge Ernie4_5_VLMoe:ernie4_5_vl_moe Gemma4:gemma4 "
    "Gemma4Unified:gemma4_unified Glm46V:glm46v Glm4v:glm4v Glm5Next:glm5_next Glmga:glmga "
    "InstructBlipVideo:instructblipvideo,instructblip InternVL:internvl Kimi_K25:kimi_k25 "
    "LlavaNextVideo:llava_next_video LlavaOnevision:llava_onevision,videoprism MiniCPMV4_6:minicpmv4_6 "
    "MiniMaxM3VL:minimax_m3_vl MuseGlimmer:muse_glimmer PeVideo:pe_video,pe_audio_video PerceptionLM:perception_lm "
    "Qwen2VL:qwen2_vl,exaone4_5,qwen2_5_omni,qwen2_5_vl,qwen3_omni_moe "
    "Qwen3VL:qwen3_vl,cosmos3_omni,qwen3_5,qwen3_5_moe,qwen3_vl_moe,qwen4_exp Sam2Video:sam2_video SmolVLM:smolvlm "
    "Timesformer:timesformer VJEPA2:vjepa2 VideoLlama3:video_llama_3 VideoLlava:video_llava VideoMAE:videomae "
    "Videomt:videomt Vivit:vivit ";

/// The stems of the classes that have these defaults.
struct ClassDefaults {
  DefaultNumbers numbers;
  std::string_view for_images;
  std::string_view for_video;
};

std::vector<ClassDefaults> class_defaults() {
  return {
      {{{0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}},
       "Aria Beit ConvNext Cosmos3Edge DPT DeepseekOcr2 DeiT DepthPro Donut EfficientNet Gemma3 Idefics2 Idefics3 "
       "ImageGPT Kimi_K25 LayoutLMv3 Lfm2Vl Llama4 MiniCPMV4_6 Mllama MobileNetV1 MobileNetV2 MobileViT "
       "MuseGlimmer NeoMME PI0 PPOCRV5ServerRec PPOCRV6SmallRec PerceptionLM Phi4Multimodal PromptDepthAnything "
       "Sam3 Siglip Siglip2 SmolVLM Tvp ViT VideoLlama3 VideoMAE Vilt VitMatte Vivit ZoeDepth",
       "CohereCompass Cosmos3Edge Kimi_K25 MiniCPMV4_6 MuseGlimmer PerceptionLM Qwen3VL SmolVLM VideoLlama3 "
       "VideoMAE Vivit"},
      {clip_numbers(),
       "Bit Blip BridgeTower CLIP ChineseCLIP Cohere2Vision CohereCompass DeepseekVL DeepseekVLHybrid Emu3 "
       "Ernie4_5_VLMoe Ernie4_5_VL_Moe Flava Glm46V Glm4v Glm5Next GlmImage Glmga GotOcr2 HunYuanVL Idefics "
       "Inkling Janus Llava LlavaNext LlavaOnevision MiniMaxM3VL Ovis2 OwlViT Owlv2 PPChart2Table PaddleOCRVL "
       "Pixtral Qwen2VL Step3p7 VideoLlava",
       "Ernie4_5_VLMoe Glm46V Glm4v Glm5Next Glmga InstructBlipVideo InternVL LlavaNextVideo LlavaOnevision "
       "MiniMaxM3VL Qwen2VL VideoLlava"},
      {imagenet_numbers(),
       "ConditionalDetr DINOv3ViT DeformableDetr Detr Eomt GroundingDino Levit Mask2Former MaskFormer Nougat "
       "OneFormer Perceiver PoolFormer Pvt RTDetr RfDetr SLANeXt Sam Sam2 Sapiens2 SegGpt Segformer TextNet "
       "VitPose Yolos",
       "Sam2Video Timesformer VJEPA2 Videomt"},
      {{{0, 0, 0}, {1, 1, 1}}, "Gemma4 Gemma4Unified PPDocLayoutV2 PPDocLayoutV3", "Gemma4 Gemma4Unified"},
      {{{1, 1, 1}, {1, 1, 1}}, "Chameleon"},
      {{{0.5}, {0.5}}, "Fuyu"},
      {{{0.42, 0.411, 0.296}, {0.213, 0.156, 0.143}}, "CHMv2"},
      {{{0.7931, 0.7931, 0.7931}, {0.1738, 0.1738, 0.1738}}, "PPFormulaNet"},
      {{{0.406, 0.456, 0.485}, {0.225, 0.224, 0.229}}, "PPLCNet PPOCRV5ServerDet"},
  };
}

std::vector<std::string_view> classes_for(Medium medium) {
  return split(trimmed(medium == Medium::image ? image_classes : video_classes), ' ');
}

}  // namespace

std::string processor_stem(std::string_view name) {
  for (const std::string_view ending : {"ImageProcessor", "VideoProcessor", "FeatureExtractor"}) {
    const size_t at = name.rfind(ending);
    if (at != std::string_view::npos && is_among(name.substr(at + ending.size()), " Fast Pil"))
      return std::string(name.substr(0, at));
  }
  return "";
}

bool is_known_processor(std::string_view stem, Medium medium) {
  return std::ranges::any_of(classes_for(medium), [&](std::string_view row) { return split(row, ':')[0] == stem; });
}

std::optional<DefaultNumbers> processor_defaults(std::string_view stem, Medium medium) {
  for (const ClassDefaults& row : class_defaults()) {
    if (!stem.empty() && is_among(stem, medium == Medium::image ? row.for_images : row.for_video)) return row.numbers;
  }
  return std::nullopt;
}

std::string_view processor_of_model(std::string_view model_type, Medium medium) {
  for (const std::string_view row : classes_for(medium)) {
    const auto parts = split(row, ':');
    if (parts.size() > 1 && std::ranges::count(split(parts[1], ','), model_type) > 0) return parts[0];
  }
  return "";
}

}  // namespace pixstat::inline release
