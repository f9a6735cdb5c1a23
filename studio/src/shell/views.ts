import { Role } from "@v1/options_pb";
import { BookOpen, Files, MessageSquareText, Scale, Settings, Workflow } from "lucide-react";
import { lazy } from "react";
import { ChatView } from "../chat/ChatView";

/** By the first segment of their routes. */
export const VIEWS = [
  { id: "chat", label: "Chat", icon: MessageSquareText, role: Role.READER, View: ChatView },
  {
    id: "documents",
    label: "Documents",
    icon: Files,
    role: Role.READER,
    View: lazy(() => import("../documents/DocumentsView")),
  },
  { id: "review", label: "Review", icon: Scale, role: Role.READER, View: lazy(() => import("../review/ReviewView")) },
  {
    id: "research",
    label: "Research",
    icon: BookOpen,
    role: Role.READER,
    View: lazy(() => import("../research/ResearchView")),
  },
  {
    id: "pipelines",
    label: "Pipelines",
    icon: Workflow,
    role: Role.ADMIN,
    View: lazy(() => import("../pipelines/PipelinesView")),
  },
  { id: "admin", label: "Admin", icon: Settings, role: Role.ADMIN, View: lazy(() => import("../admin/AdminView")) },
];
